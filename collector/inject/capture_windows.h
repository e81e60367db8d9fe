#pragma once

#include "collector/spool/control.h"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

namespace wg::collector {

/// What of a run is kept: the launcher's delay, duration and pauses, and within those the windows that the program
/// opens, with cudaProfilerStart or a named NVTX range. CUPTI keeps tracing throughout and records are filtered,
/// because disabling kernel tracing can deadlock CUPTI 13.0.
class CaptureWindows {
public:
    static CaptureWindows& ofProcess();

    /// For cudaProfilerStart and Stop, with their correlations. `open` says whether this opened a window.
    bool open(std::int64_t timeNs, std::uint32_t correlation);
    void close(std::int64_t timeNs, std::uint32_t correlation);

    /// Empty unless windows are NVTX ranges.
    [[nodiscard]] const std::string& rangeName() const { return m_rangeName; }
    /// Such ranges may nest, and overlap between threads. `enterRange` says whether this opened the first window.
    bool enterRange(std::int64_t timeNs);
    void leaveRange(std::int64_t timeNs);
    /// A range has no correlation of its own, so it borrows that of the next call.
    void noteCall(std::uint32_t correlation) {
        for (std::uint32_t last = m_lastCorrelation;
             last < correlation && !m_lastCorrelation.compare_exchange_weak(last, correlation);) {
        }
    }

    [[nodiscard]] bool isOpen() const { return m_isOpen.load(std::memory_order_relaxed); }
    [[nodiscard]] bool keepsPresent(std::int64_t nowNs) const { return isOpen() && isScheduled(nowNs); }
    [[nodiscard]] bool keepsHostEvent(std::int64_t startNs) const;
    /// GPU work belongs to the program's window in which it was launched, however late it ran.
    [[nodiscard]] bool keepsGpuWork(std::int64_t startNs, std::uint32_t correlation) const;

private:
    struct Edge {
        std::int64_t timeNs;
        std::int64_t correlation;
    };

    CaptureWindows();
    /// Also tells the sampler.
    void setOpen(bool isOpen);
    [[nodiscard]] bool isScheduled(std::int64_t timeNs) const {
        // Work with no time is passed on, to be counted.
        return m_control == nullptr || timeNs == 0 || m_control->keeps(timeNs + m_clockToEpochNs);
    }
    [[nodiscard]] bool isInside(std::int64_t Edge::*axis, std::int64_t value) const;

    const std::string m_rangeName;
    const bool m_hasWindows;
    const spool::Control* const m_control;
    const std::int64_t m_clockToEpochNs;
    std::atomic<bool> m_isOpen;
    std::atomic<std::uint32_t> m_lastCorrelation = 0;
    mutable std::mutex m_mutex;
    std::int64_t m_openRanges = 0;
    /// Openings and closings in turn.
    std::vector<Edge> m_edges;
};

} // namespace wg::collector
