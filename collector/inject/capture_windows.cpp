#include "collector/inject/capture_windows.h"

#include "collector/common/environment.h"
#include "collector/inject/spool_file.h"
#include "collector/spool/format.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace wg::collector {
namespace {

/// Null if the launcher has left none.
const spool::Control* mapControl() {
    const int savedErrno = errno;
    const spool::Control* control = nullptr;
    if (const int file = SpoolFolder().open(spool::kControlFileName, spool::FileAccess::ReadControl); file >= 0) {
        if (lseek(file, 0, SEEK_END) == sizeof(spool::Control)) {
            const void* region = mmap(nullptr, sizeof(spool::Control), PROT_READ, MAP_SHARED, file, 0);
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            control = region == MAP_FAILED ? nullptr : static_cast<const spool::Control*>(region);
        }
        ::close(file);
    }
    errno = savedErrno;
    return control;
}

} // namespace

CaptureWindows::CaptureWindows()
    : m_rangeName(variable(spool::kCaptureRangeVariable)),
      m_hasWindows(!m_rangeName.empty() || !isSwitchedOn(spool::kFromStartVariable)), m_control(mapControl()),
      m_clockToEpochNs(nowNs(CLOCK_REALTIME) - nowNs()), m_isOpen(!m_hasWindows) {}

CaptureWindows& CaptureWindows::ofProcess() {
    static auto* const windows = new CaptureWindows;
    return *windows;
}

void CaptureWindows::setOpen(bool isOpen) {
    m_isOpen = isOpen;
    SpoolFile::ofProcess().setFlag(&spool::FileHeader::isCaptureOpen, isOpen ? 1 : 0);
}

bool CaptureWindows::open(std::int64_t timeNs, std::uint32_t correlation) {
    const std::lock_guard lock(m_mutex);
    if (!m_rangeName.empty() || m_isOpen) {
        return false;
    }
    setOpen(true);
    m_edges.push_back({timeNs, correlation});
    return true;
}

void CaptureWindows::close(std::int64_t timeNs, std::uint32_t correlation) {
    const std::lock_guard lock(m_mutex);
    if (m_hasWindows && m_rangeName.empty() && m_isOpen) {
        setOpen(false);
        m_edges.push_back({timeNs, correlation});
    }
}

bool CaptureWindows::enterRange(std::int64_t timeNs) {
    const std::lock_guard lock(m_mutex);
    if (m_openRanges++ > 0) {
        return false;
    }
    m_edges.push_back({timeNs, std::int64_t{m_lastCorrelation} + 1});
    setOpen(true);
    return m_edges.size() == 1;
}

void CaptureWindows::leaveRange(std::int64_t timeNs) {
    const std::lock_guard lock(m_mutex);
    if (m_openRanges > 0 && --m_openRanges == 0) {
        m_edges.push_back({timeNs, std::int64_t{m_lastCorrelation} + 1});
        setOpen(false);
    }
}

bool CaptureWindows::isInside(std::int64_t Edge::*axis, std::int64_t value) const {
    return (std::ranges::upper_bound(m_edges, value, {}, axis) - m_edges.begin()) % 2 == 1;
}

bool CaptureWindows::keepsHostEvent(std::int64_t startNs) const {
    return keepsGpuWork(startNs, 0);
}

bool CaptureWindows::keepsGpuWork(std::int64_t startNs, std::uint32_t correlation) const {
    if (const bool isDue = isScheduled(startNs); !isDue || !m_hasWindows) {
        return isDue;
    }
    const std::lock_guard lock(m_mutex);
    // CUPTI numbers calls only while it traces them.
    const bool isNumbered = correlation != 0 && !m_edges.empty() &&
                            (m_rangeName.empty() ? m_edges.front().correlation != 0 : m_lastCorrelation != 0);
    return isNumbered ? isInside(&Edge::correlation, correlation) : isInside(&Edge::timeNs, startNs);
}

} // namespace wg::collector
