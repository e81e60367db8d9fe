#include "core/run/launch/console_log.h"

#include "core/base/text.h"

#include <chrono>

namespace wg {

std::int64_t spoolClockNs() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string settledLine(std::string_view line) {
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    line.remove_prefix(line.rfind('\r') + 1);
    std::string text;
    for (std::size_t at = 0; at < line.size() && text.size() < ConsoleLog::kLongestLineBytes; ++at) {
        if (line.substr(at).starts_with("\x1b[")) {
            at = std::min(line.find_first_not_of("0123456789:;<=>? ", at + 2), line.size());
        } else if (static_cast<unsigned char>(line[at]) >= ' ' || line[at] == '\t') {
            text += line[at];
        }
    }
    return validUtf8(text);
}

void ConsoleLog::add(std::int64_t timeNs, std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t end = bytes.find('\n');
        std::string& text = (m_open ? *m_open : m_open.emplace(ConsoleLine{timeNs, {}})).text;
        text += bytes.substr(0, end);
        // A progress bar rewrites one line for hours.
        if (text.size() > 2 * kLongestLineBytes) {
            text = settledLine(text) + (text.ends_with('\r') ? "\r" : "");
        }
        if (end == std::string_view::npos) {
            return;
        }
        bytes.remove_prefix(end + 1);
        if (m_first.size() < kFirstLines) {
            m_first.push_back(std::move(*m_open));
        } else {
            m_last.push_back(std::move(*m_open));
        }
        m_open.reset();
        if (m_last.size() > kLastLines) {
            m_last.pop_front();
            ++m_leftOut;
        }
    }
}

std::vector<ConsoleLine> ConsoleLog::lines() const {
    std::vector<ConsoleLine> all = m_first;
    if (m_leftOut > 0) {
        all.push_back({m_first.back().timeNs, '[' + counted(m_leftOut, "line") + " left out]"});
    }
    all.insert(all.end(), m_last.begin(), m_last.end());
    if (m_open) {
        all.push_back(*m_open);
    }
    for (ConsoleLine& line : all) {
        line.text = settledLine(line.text);
    }
    return all;
}

} // namespace wg
