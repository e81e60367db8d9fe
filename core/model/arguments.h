#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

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

/// What a producer says about one event beyond the event's own fields, under its own keys and in its own order. All of
/// it is packed into one buffer, which `clear` keeps for the next event.
class Arguments {
public:
    class Iterator {
    public:
        explicit Iterator(std::string_view packed) : m_rest(packed) { ++*this; }

        /// Its texts last until the arguments change.
        const Argument& operator*() const { return m_current; }
        Iterator& operator++();
        bool operator==(std::default_sentinel_t /*end*/) const { return m_isPastEnd; }

    private:
        std::string_view m_rest;
        Argument m_current;
        bool m_isPastEnd = false;
    };

    void add(std::string_view key, const ArgumentValue& value);
    void append(const Arguments& more);
    /// Takes the arguments of `later`, in place of any own ones with their keys.
    void update(const Arguments& later);
    void clear() {
        m_packed.clear();
        m_count = 0;
    }

    [[nodiscard]] bool empty() const { return m_count == 0; }
    [[nodiscard]] std::size_t size() const { return m_count; }
    /// Equal arguments have equal bytes.
    [[nodiscard]] const std::string& bytes() const { return m_packed; }
    [[nodiscard]] std::optional<ArgumentValue> find(std::string_view key) const;
    [[nodiscard]] Iterator begin() const { return Iterator(m_packed); }
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }
    bool operator==(const Arguments&) const = default;

private:
    std::string m_packed;
    std::size_t m_count = 0;
};

} // namespace wg
