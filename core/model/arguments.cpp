#include "core/model/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <unordered_set>

namespace wg {
namespace {

/// In the order of `ArgumentValue`.
enum class ValueType : std::uint8_t { Null, Integer, Real, Text, Json };

/// The key follows it, and then the text, if there is one.
struct PackedArgument {
    std::uint64_t textBytes = 0;
    std::uint32_t keyBytes = 0;
    std::uint32_t type = 0;
};

} // namespace

std::string textOf(const ArgumentValue& value) {
    switch (static_cast<ValueType>(value.index())) {
    case ValueType::Null: break;
    case ValueType::Integer: return std::to_string(std::get<std::int64_t>(value));
    case ValueType::Real: return fmt::format("{}", std::get<double>(value));
    case ValueType::Text: return std::string(std::get<std::string_view>(value));
    case ValueType::Json: return std::string(std::get<JsonText>(value).text);
    }
    return "null";
}

Arguments::Iterator& Arguments::Iterator::operator++() {
    m_isPastEnd = m_rest.empty();
    if (m_isPastEnd) {
        return *this;
    }
    const auto take = [this](std::size_t bytes) {
        const std::string_view taken(m_rest.data(), bytes);
        m_rest.remove_prefix(bytes);
        return taken;
    };
    PackedArgument packed;
    std::memcpy(&packed, take(sizeof packed).data(), sizeof packed);
    m_current.key = take(packed.keyBytes);
    switch (static_cast<ValueType>(packed.type)) {
    case ValueType::Null: m_current.value = std::monostate(); break;
    case ValueType::Integer: m_current.value = std::bit_cast<std::int64_t>(*m_nextNumber++); break;
    case ValueType::Real: m_current.value = std::bit_cast<double>(*m_nextNumber++); break;
    case ValueType::Text: m_current.value = take(packed.textBytes); break;
    case ValueType::Json: m_current.value = JsonText{take(packed.textBytes)}; break;
    }
    return *this;
}

char* Arguments::extend(std::size_t moreBytes) {
    const std::size_t start = std::exchange(m_usedBytes, m_usedBytes + moreBytes);
    if (m_usedBytes > m_buffer.size()) [[unlikely]] {
        m_buffer.resize(std::max(m_usedBytes, 2 * m_buffer.size()));
    }
    return m_buffer.data() + start;
}

void Arguments::add(std::string_view key, const ArgumentValue& value) {
    // Neither SQL nor JSON has these.
    if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
        add(key, textOf(value));
        return;
    }
    std::string_view text;
    switch (static_cast<ValueType>(value.index())) {
    case ValueType::Null: break;
    case ValueType::Integer: m_numbers.push_back(std::bit_cast<std::uint64_t>(std::get<std::int64_t>(value))); break;
    case ValueType::Real: m_numbers.push_back(std::bit_cast<std::uint64_t>(std::get<double>(value))); break;
    case ValueType::Text: text = std::get<std::string_view>(value); break;
    case ValueType::Json: text = std::get<JsonText>(value).text; break;
    }
    const PackedArgument packed{.textBytes = text.size(),
                                .keyBytes = static_cast<std::uint32_t>(key.size()),
                                .type = static_cast<std::uint32_t>(value.index())};
    char* const place = extend(sizeof packed + key.size() + text.size());
    std::memcpy(place, &packed, sizeof packed);
    key.copy(place + sizeof packed, key.size());
    text.copy(place + sizeof packed + key.size(), text.size());
    ++m_count;
}

void Arguments::append(const Arguments& more) {
    more.layout().copy(extend(more.m_usedBytes), more.m_usedBytes);
    m_numbers.insert(m_numbers.end(), more.m_numbers.begin(), more.m_numbers.end());
    m_count += more.m_count;
}

void Arguments::update(const Arguments& later) {
    if (later.empty()) {
        return;
    }
    std::unordered_set<std::string_view> replacedKeys;
    for (const Argument& argument : later) {
        replacedKeys.insert(argument.key);
    }
    Arguments updated;
    for (const Argument& own : *this) {
        if (!replacedKeys.contains(own.key)) {
            updated.add(own.key, own.value);
        }
    }
    updated.append(later);
    *this = std::move(updated);
}

std::optional<ArgumentValue> Arguments::find(std::string_view key) const {
    for (const Argument& argument : *this) {
        if (argument.key == key) {
            return argument.value;
        }
    }
    return std::nullopt;
}

} // namespace wg
