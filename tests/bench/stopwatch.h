#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace wg::bench {

class Stopwatch {
public:
    template <typename Work>
    void time(const Work& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        m_seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

    double percentile(std::size_t percent) {
        std::ranges::sort(m_seconds);
        return m_seconds.at((m_seconds.size() * percent + 99) / 100 - 1);
    }

private:
    std::vector<double> m_seconds;
};

} // namespace wg::bench
