#include "collector/inject/takeover_watch.h"

#include "collector/common/environment.h"

namespace wg::collector {
namespace {

/// A plain flush may be late with a record.
constexpr int kMostLostProbes = 3;
/// Any other clock, be it the time of day or the CPU's cycles, is much further off.
constexpr std::int64_t kClockSlackNs = 100'000'000;

} // namespace

void TakeoverWatch::begin(bool areDriverCallsTraced) {
    m_checksClock = readsOurClock().value_or(false);
    m_probes = areDriverCallsTraced;
}

std::optional<bool> TakeoverWatch::readsOurClock() const {
    const std::int64_t beforeNs = nowNs();
    std::uint64_t time = 0;
    if (m_cupti.cuptiGetTimestamp(&time) != CUPTI_SUCCESS) {
        return std::nullopt;
    }
    const auto timeNs = static_cast<std::int64_t>(time);
    return timeNs > beforeNs - kClockSlackNs && timeNs < nowNs() + kClockSlackNs;
}

bool TakeoverWatch::beforeFlush() {
    if (m_checksClock && !readsOurClock().value_or(true)) {
        return false;
    }
    m_buffersBeforeFlush = m_returnedBuffers;
    m_probesBeforeFlush = m_returnedProbes;
    const std::int64_t startNs = nowNs();
    m_probeNs = m_probes && m_driver.countDevices() ? startNs : 0;
    return true;
}

bool TakeoverWatch::afterFlush(bool wasForced, bool wereRecordsDropped) {
    // Read first: a buffer counts as returned only after its probes have been counted.
    const std::int64_t returnedBuffers = m_returnedBuffers;
    const bool holdsBuffers = m_lentBuffers > returnedBuffers;
    if (m_probeNs == 0 || wereRecordsDropped) {
        return true;
    }
    if (m_returnedProbes == 0) {
        // Taken before the first probe, if a forced flush also gives back none of the buffers that CUPTI holds.
        return !wasForced || !holdsBuffers || returnedBuffers > m_buffersBeforeFlush;
    }
    if (m_returnedProbes > m_probesBeforeFlush) {
        m_lostProbes = 0;
        if (!holdsBuffers) {
            m_wholeUntilNs = m_probeNs;
        }
        return true;
    }
    // Unless the flush is forced, one unfinished kernel holds back its whole buffer, and the probe with it.
    m_lostProbes = holdsBuffers ? 0 : m_lostProbes + 1;
    return !wasForced && m_lostProbes < kMostLostProbes;
}

} // namespace wg::collector
