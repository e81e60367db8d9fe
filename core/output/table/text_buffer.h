#pragma once

#include <fmt/compile.h>

#include <concepts>
#include <ostream>
#include <string_view>
#include <vector>

namespace wg {

/// Gathers text from many short pieces. Unlike a `std::string`, it appends them inline.
class TextBuffer {
public:
    /// Texts, characters and integers.
    template <typename... Pieces>
    void add(const Pieces&... pieces) {
        (addOne(pieces), ...);
    }

    [[nodiscard]] std::string_view text() const { return {m_room.data(), m_size}; }
    void clear() { m_size = 0; }
    /// Leaves it empty.
    void moveTo(std::ostream& out) {
        out << text();
        clear();
    }

private:
    static constexpr std::size_t kLongestInteger = 20;

    char* roomFor(std::size_t bytes) {
        if (m_room.size() - m_size < bytes) [[unlikely]] {
            m_room.resize(2 * (m_size + bytes));
        }
        return m_room.data() + m_size;
    }
    [[gnu::always_inline]] void addOne(std::string_view piece) {
        m_size += piece.copy(roomFor(piece.size()), piece.size());
    }
    void addOne(char letter) {
        *roomFor(1) = letter;
        ++m_size;
    }
    void addOne(std::integral auto number) {
        char* start = roomFor(kLongestInteger);
        m_size += static_cast<std::size_t>(fmt::format_to(start, FMT_COMPILE("{}"), number) - start);
    }

    std::vector<char> m_room;
    std::size_t m_size = 0;
};

} // namespace wg
