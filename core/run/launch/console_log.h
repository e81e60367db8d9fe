#pragma once

#include "core/storage/tables/console.h"

#include <deque>

namespace wg {

/// Now, by the clock of this machine's spools.
std::int64_t spoolClockNs();

/// As a terminal would leave it: without colour codes, and only what follows the last carriage return.
std::string settledLine(std::string_view line);

/// Cuts a program's output into lines, each with the time at which it began. Of a long one it keeps the two ends.
class ConsoleLog {
public:
    static constexpr std::size_t kFirstLines = 5000;
    static constexpr std::size_t kLastLines = 15'000;
    static constexpr std::size_t kLongestLineBytes = 2000;

    void add(std::int64_t timeNs, std::string_view bytes);
    [[nodiscard]] std::vector<ConsoleLine> lines() const;

private:
    std::vector<ConsoleLine> m_first;
    std::deque<ConsoleLine> m_last;
    std::optional<ConsoleLine> m_open;
    std::int64_t m_leftOut = 0;
};

} // namespace wg
