#pragma once

#include <string>
#include <string_view>

namespace wg::debug {

/// Cuts a stream into lines, however it arrives.
class LineBuffer {
public:
    static constexpr std::size_t kLongestLineBytes = std::size_t{64} << 20U;

    /// Calls `take(line)` for each line that `bytes` completes, without its line end.
    template <typename Take>
    void add(std::string_view bytes, Take take) {
        for (std::size_t end = 0; end != std::string_view::npos; bytes.remove_prefix(end + 1)) {
            end = bytes.find('\n');
            m_open += bytes.substr(0, std::min(end, kLongestLineBytes - m_open.size()));
            if (end != std::string_view::npos) {
                const std::string line = std::move(m_open);
                m_open.clear();
                take(std::string_view(line).substr(0, line.find_last_not_of('\r') + 1));
            }
        }
    }

private:
    std::string m_open;
};

} // namespace wg::debug
