#pragma once

#include "collector/inject/driver_calls.h"

#include <chrono>
#include <mutex>
#include <vector>

namespace wg::collector {

/// The contexts that exist, so that their work can be waited for. No flush of CUPTI does that, and a kernel that is
/// still running at a forced flush never gets its end.
class ContextList {
public:
    static constexpr std::chrono::seconds kLongestWait{5};

    explicit ContextList(const DriverCalls& driver) : m_driver(driver) {}

    void add(CUcontext context);
    void remove(CUcontext context);

    /// These two give false if the time ran out. They wait on another thread, which a hung kernel keeps for good.
    bool awaitAll();
    bool await(CUcontext context);

private:
    [[nodiscard]] bool awaitInTime(std::vector<CUcontext> contexts) const;

    const DriverCalls& m_driver;
    std::mutex m_mutex;
    std::vector<CUcontext> m_contexts;
};

} // namespace wg::collector
