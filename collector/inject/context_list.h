#pragma once

#include "collector/inject/driver_calls.h"

#include <chrono>
#include <mutex>
#include <vector>

namespace wg::collector {

inline constexpr std::chrono::seconds kLongestGpuWait{5};

/// False if their work had not finished in time. It waits on another thread, which a hung kernel keeps for good.
[[nodiscard]] bool awaitInTime(const DriverCalls& driver, std::vector<CUcontext> contexts);

/// The contexts that exist, so that their work can be waited for. No flush of CUPTI does that, and a kernel that is
/// still running at a forced flush never gets its end.
class ContextList {
public:
    explicit ContextList(const DriverCalls& driver) : m_driver(driver) {}

    void add(CUcontext context);
    void remove(CUcontext context);

    /// These two give false if the time ran out.
    bool awaitAll();
    bool await(CUcontext context);

private:
    const DriverCalls& m_driver;
    std::mutex m_mutex;
    std::vector<CUcontext> m_contexts;
};

} // namespace wg::collector
