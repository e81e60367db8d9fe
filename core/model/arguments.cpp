#include "core/model/arguments.h"

#include <fmt/core.h>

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
    /// A number's bits, or the length of a text.
    std::uint64_t value = 0;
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
    case ValueType::Integer: m_current.value = std::bit_cast<std::int64_t>(packed.value); break;
    case ValueType::Real: m_current.value = std::bit_cast<double>(packed.value); break;
    case ValueType::Text: m_current.value = take(packed.value); break;
    case ValueType::Json: m_current.value = JsonText{take(packed.value)}; break;
    }
    return *this;
}

void Arguments::add(std::string_view key, const ArgumentValue& value) {
    // Neither SQL nor JSON has these.
    if (const auto* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
        add(key, textOf(value));
        return;
    }
    PackedArgument packed{.keyBytes = static_cast<std::uint32_t>(key.size()),
                          .type = static_cast<std::uint32_t>(value.index())};
    std::string_view text;
    switch (static_cast<ValueType>(value.index())) {
    case ValueType::Null: break;
    case ValueType::Integer: packed.value = std::bit_cast<std::uint64_t>(std::get<std::int64_t>(value)); break;
    case ValueType::Real: packed.value = std::bit_cast<std::uint64_t>(std::get<double>(value)); break;
    case ValueType::Text: packed.value = (text = std::get<std::string_view>(value)).size(); break;
    case ValueType::Json: packed.value = (text = std::get<JsonText>(value).text).size(); break;
    }
    // Apart, since one read of them all would have to wait for their writes.
    const auto bytesOf = [](const auto& field) {
        return std::string_view(reinterpret_cast<const char*>(&field), sizeof field);
    };
    m_packed.append(bytesOf(packed.value)).append(bytesOf(packed.keyBytes)).append(bytesOf(packed.type)).append(key);
    if (!text.empty()) {
        m_packed.append(text);
    }
    ++m_count;
}

void Arguments::append(const Arguments& more) {
    m_packed += more.m_packed;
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
