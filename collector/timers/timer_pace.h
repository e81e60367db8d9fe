#pragma once

#include "collector/spool/memory_cache.h"

#include <algorithm>
#include <ctime>

namespace wg::timers {

/// The calling thread's time in user mode. It moves only when a tick finds the thread there, so the signal never meets
/// a system call. One that also counts time in the kernel would now and then change how an interrupted call ends.
inline constexpr clockid_t kOwnUserTime = -3;
inline constexpr clockid_t kOwnUserAndKernelTime = -4;

inline std::int64_t readClockNs(clockid_t clock) {
    timespec time{};
    spool::systemCall(SYS_clock_gettime, {static_cast<std::uintptr_t>(clock), spool::addressOf(&time)});
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// How often one thread's timer fires. Frequent snapshots show when the thread enters the kernel, but every signal
/// slows an interpreter. So they are frequent only while the kernel takes a notable share of the thread's time.
class TimerPace {
public:
    TimerPace() = default;
    explicit TimerPace(std::int64_t periodNs) : m_periodNs(periodNs) {}

    /// Of the thread's own time. The timer then fires with the kernel's next tick.
    [[nodiscard]] std::int64_t intervalNs() const {
        // Not a whole period, with which a loop might keep time.
        return m_isFrequent ? m_periodNs / 4 : m_periodNs / 8 * 7;
    }

    /// Call it on the timer's thread. True if the interval has changed.
    bool update() {
        const std::int64_t userNs = readClockNs(kOwnUserTime);
        const std::int64_t kernelNs = readClockNs(kOwnUserAndKernelTime) - userNs;
        const std::int64_t earnedNs = (kernelNs - m_kernelNs) * kUserPerNotableKernelTime;
        m_frequentUntilNs = std::min(std::max(m_frequentUntilNs, userNs) + earnedNs, userNs + kLongestFrequentNs);
        m_kernelNs = kernelNs;
        const bool wasFrequent = m_isFrequent;
        m_isFrequent = m_frequentUntilNs > userNs;
        return m_isFrequent != wasFrequent;
    }

private:
    static constexpr std::int64_t kUserPerNotableKernelTime = 20;
    static constexpr std::int64_t kLongestFrequentNs = 200'000'000;

    std::int64_t m_periodNs = 0;
    std::int64_t m_kernelNs = 0;
    std::int64_t m_frequentUntilNs = 0;
    bool m_isFrequent = false;
};

} // namespace wg::timers
