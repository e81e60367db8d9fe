#pragma once

#include "collector/common/cupti_api.h"
#include "collector/inject/driver_calls.h"

#include <atomic>
#include <optional>

namespace wg::collector {

/// Notices when a profiler inside the program, such as torch.profiler, takes CUPTI's records. It need not subscribe for
/// that, and CUPTI tells nobody. There are two signs: CUPTI no longer reads our clock, or a call that we make as a
/// probe no longer comes back in our buffers. Each counts alone only if it once worked, so that a CUPTI that behaves
/// otherwise raises no false alarm.
class TakeoverWatch {
public:
    static constexpr CUpti_CallbackId kProbeCall = CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount;

    TakeoverWatch(const CuptiApi& cupti, const DriverCalls& driver) : m_cupti(cupti), m_driver(driver) {}

    /// Once our clock is registered.
    void begin(bool areDriverCallsTraced);

    // From CUPTI's callbacks, on any thread.
    void noteBufferLent() { ++m_lentBuffers; }
    void noteBufferReturned() { ++m_returnedBuffers; }
    void noteProbeReturned() { ++m_returnedProbes; }

    // These two lie on either side of a flush, on the timer's thread. Each gives false if CUPTI has been taken.
    bool beforeFlush();
    bool afterFlush(bool wasForced, bool wereRecordsDropped);

    /// A time up to which every record had come, or 0.
    [[nodiscard]] std::int64_t wholeUntilNs() const { return m_wholeUntilNs; }

private:
    /// Empty if CUPTI gives no time.
    [[nodiscard]] std::optional<bool> readsOurClock() const;

    const CuptiApi& m_cupti;
    const DriverCalls& m_driver;
    bool m_checksClock = false;
    bool m_probes = false;
    std::atomic<std::int64_t> m_lentBuffers = 0;
    std::atomic<std::int64_t> m_returnedBuffers = 0;
    std::atomic<std::int64_t> m_returnedProbes = 0;
    std::int64_t m_buffersBeforeFlush = 0;
    std::int64_t m_probesBeforeFlush = 0;
    /// 0 if this flush has none.
    std::int64_t m_probeNs = 0;
    int m_lostProbes = 0;
    std::atomic<std::int64_t> m_wholeUntilNs = 0;
};

} // namespace wg::collector
