#include "collector/inject/capture_windows.h"

#include "collector/common/environment.h"
#include "collector/spool/format.h"

#include <algorithm>

namespace wg::collector {

CaptureWindows& CaptureWindows::ofProcess() {
    static auto* const windows = new CaptureWindows(isSwitchedOn(spool::kFromStartVariable));
    return *windows;
}

bool CaptureWindows::open(std::int64_t timeNs, std::uint32_t correlation) {
    const std::lock_guard lock(m_mutex);
    if (m_isOpen.exchange(true)) {
        return false;
    }
    m_edges.push_back({timeNs, correlation});
    return true;
}

void CaptureWindows::close(std::int64_t timeNs, std::uint32_t correlation) {
    const std::lock_guard lock(m_mutex);
    if (!m_keepsEverything && m_isOpen.exchange(false)) {
        m_edges.push_back({timeNs, correlation});
    }
}

bool CaptureWindows::isInside(std::int64_t Edge::*axis, std::int64_t value) const {
    return (std::ranges::upper_bound(m_edges, value, {}, axis) - m_edges.begin()) % 2 == 1;
}

bool CaptureWindows::keepsHostEvent(std::int64_t startNs) const {
    return keepsGpuWork(startNs, 0);
}

bool CaptureWindows::keepsGpuWork(std::int64_t startNs, std::uint32_t correlation) const {
    if (m_keepsEverything) {
        return true;
    }
    const std::lock_guard lock(m_mutex);
    // CUPTI numbers calls only while it traces them.
    const bool isNumbered = correlation != 0 && !m_edges.empty() && m_edges.front().correlation != 0;
    return isNumbered ? isInside(&Edge::correlation, correlation) : isInside(&Edge::timeNs, startNs);
}

} // namespace wg::collector
