#include "app/cli/line_buffer.h"

#include <algorithm>
#include <utility>

namespace wg::cli {

LineBuffer::LineBuffer(Sink sink) : m_sink(std::move(sink)), m_room(std::size_t{64} << 10U) {
    setp(m_room.data(), m_room.data() + m_room.size());
}

void LineBuffer::handOn(std::size_t bytes) {
    const std::string_view held(pbase(), pptr());
    if (bytes > 0) {
        m_sink(held.substr(0, bytes));
        std::ranges::copy(held.substr(bytes), m_room.begin());
    } else if (held.size() == m_room.size()) {
        m_room.resize(2 * m_room.size());
    }
    setp(m_room.data(), m_room.data() + m_room.size());
    pbump(static_cast<int>(held.size() - bytes));
}

LineBuffer::int_type LineBuffer::overflow(int_type letter) {
    const std::size_t lastEnd = std::string_view(pbase(), pptr()).rfind('\n');
    handOn(lastEnd == std::string_view::npos ? 0 : lastEnd + 1);
    return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
}

int LineBuffer::sync() {
    handOn(static_cast<std::size_t>(pptr() - pbase()));
    return 0;
}

} // namespace wg::cli
