#pragma once

#include "collector/common/cupti_api.h"
#include "collector/spool/format.h"

#include <atomic>
#include <functional>

namespace wg::collector {

/// Turns on the kinds of record that the launcher asked for.
class ActivityKinds {
public:
    /// Notes a result, unless it is a success, under this code. Gives whether it was a success.
    using Check = std::function<bool(CUptiResult result, std::string_view action, spool::StatusCode otherwise)>;

    ActivityKinds(const CuptiApi& cupti, Check check) : m_cupti(cupti), m_check(std::move(check)) {}

    /// False if CUPTI traces nothing at all.
    bool enable();
    /// Some kinds need a driver that has started, which during injection it may not have.
    void retryAtContext();
    /// Kineto turns off only the kinds that it turned on, and would hoard the records of the rest until the exit.
    void disableUnwantedByOthers() const;

private:
    bool enableKind(CUpti_ActivityKind kind, std::string_view what,
                    spool::StatusCode otherwise = spool::StatusCode::CuptiComplaint) const;
    void enableCalls() const;
    [[nodiscard]] CUptiResult enableUnifiedMemory() const;

    const CuptiApi& m_cupti;
    Check m_check;
    std::atomic<bool> m_lacksUnifiedMemory = false;
    std::atomic<bool> m_lacksSensors = false;
};

/// Whether this is one of the calls that only read the driver's own state, which frameworks make around every launch.
bool isBookkeepingCall(CUpti_ActivityKind kind, CUpti_CallbackId id);

} // namespace wg::collector
