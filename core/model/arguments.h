#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace wg {

/// A list, an object, `true` or `false`.
struct JsonText {
    std::string_view text;

    bool operator==(const JsonText&) const = default;
};

using ArgumentValue = std::variant<std::monostate, std::int64_t, double, std::string_view, JsonText>;

/// As people read it.
std::string textOf(const ArgumentValue& value);

struct Argument {
    std::string_view key;
    ArgumentValue value;
};

/// What a producer says about one event beyond the event's own fields, under its own keys and in its own order. It is
/// packed into buffers that `clear` keeps for the next event.
class Arguments {
public:
    class Iterator {
    public:
        explicit Iterator(const Arguments& all) : m_rest(all.layout()), m_nextNumber(all.m_numbers.data()) { ++*this; }

        /// Its texts last until the arguments change.
        const Argument& operator*() const { return m_current; }
        Iterator& operator++();
        bool operator==(std::default_sentinel_t /*end*/) const { return m_isPastEnd; }

    private:
        std::string_view m_rest;
        const std::uint64_t* m_nextNumber;
        Argument m_current;
        bool m_isPastEnd = false;
    };

    Arguments() = default;
    Arguments(const Arguments& other) { append(other); }
    Arguments(Arguments&& other) noexcept
        : m_buffer(std::move(other.m_buffer)), m_usedBytes(std::exchange(other.m_usedBytes, 0)),
          m_numbers(std::move(other.m_numbers)), m_count(std::exchange(other.m_count, 0)) {}
    Arguments& operator=(Arguments other) noexcept {
        m_buffer.swap(other.m_buffer);
        m_usedBytes = other.m_usedBytes;
        m_numbers.swap(other.m_numbers);
        m_count = other.m_count;
        return *this;
    }
    ~Arguments() = default;

    void add(std::string_view key, const ArgumentValue& value);
    void append(const Arguments& more);
    /// Takes the arguments of `later`, in place of any own ones with their keys.
    void update(const Arguments& later);
    void clear() {
        m_usedBytes = 0;
        m_numbers.clear();
        m_count = 0;
    }

    [[nodiscard]] bool empty() const { return m_count == 0; }
    [[nodiscard]] std::size_t size() const { return m_count; }
    /// Everything but the values of numbers, packed. Equal arguments have equal layouts.
    [[nodiscard]] std::string_view layout() const { return {m_buffer.data(), m_usedBytes}; }
    /// The bits of each number, in order.
    [[nodiscard]] const std::vector<std::uint64_t>& numberBits() const { return m_numbers; }
    [[nodiscard]] std::size_t sizeBytes() const { return m_usedBytes + m_numbers.size() * sizeof(std::uint64_t); }
    [[nodiscard]] std::optional<ArgumentValue> find(std::string_view key) const;
    [[nodiscard]] Iterator begin() const { return Iterator(*this); }
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }
    bool operator==(const Arguments& other) const { return layout() == other.layout() && m_numbers == other.m_numbers; }

private:
    /// Where to write that many more bytes.
    char* extend(std::size_t moreBytes);

    /// Its size is the room that there is. Appending field by field would take a tenth of an import.
    std::vector<char> m_buffer;
    std::size_t m_usedBytes = 0;
    std::vector<std::uint64_t> m_numbers;
    std::size_t m_count = 0;
};

} // namespace wg
