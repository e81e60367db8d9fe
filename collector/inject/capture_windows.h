#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace wg::collector {

/// With --profile-from-start off, the stretches between cudaProfilerStart and cudaProfilerStop. CUPTI keeps tracing
/// throughout and records are filtered, because disabling kernel tracing can deadlock CUPTI 13.0.
class CaptureWindows {
public:
    static CaptureWindows& ofProcess();
    explicit CaptureWindows(bool keepsEverything) : m_keepsEverything(keepsEverything), m_isOpen(keepsEverything) {}

    /// `correlation` is that of the start or stop call. `open` says whether this opened a window.
    bool open(std::int64_t timeNs, std::uint32_t correlation);
    void close(std::int64_t timeNs, std::uint32_t correlation);

    [[nodiscard]] bool isOpen() const { return m_isOpen.load(std::memory_order_relaxed); }
    [[nodiscard]] bool keepsHostEvent(std::int64_t startNs) const;
    /// GPU work belongs to the window in which it was launched, however late it ran.
    [[nodiscard]] bool keepsGpuWork(std::int64_t startNs, std::uint32_t correlation) const;

private:
    struct Edge {
        std::int64_t timeNs;
        std::int64_t correlation;
    };

    [[nodiscard]] bool isInside(std::int64_t Edge::*axis, std::int64_t value) const;

    const bool m_keepsEverything;
    std::atomic<bool> m_isOpen;
    mutable std::mutex m_mutex;
    /// Openings and closings in turn.
    std::vector<Edge> m_edges;
};

} // namespace wg::collector
