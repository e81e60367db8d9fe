#include "collector/inject/context_list.h"

#include "collector/inject/own_threads.h"

#include <algorithm>
#include <future>

namespace wg::collector {

void ContextList::add(CUcontext context) {
    const std::lock_guard lock(m_mutex);
    m_contexts.push_back(context);
}

void ContextList::remove(CUcontext context) {
    const std::lock_guard lock(m_mutex);
    std::erase(m_contexts, context);
}

bool ContextList::awaitAll() {
    std::unique_lock lock(m_mutex);
    std::vector<CUcontext> contexts = m_contexts;
    lock.unlock();
    return contexts.empty() || awaitInTime(m_driver, std::move(contexts));
}

bool ContextList::await(CUcontext context) {
    std::unique_lock lock(m_mutex);
    const bool exists = std::ranges::count(m_contexts, context) > 0;
    lock.unlock();
    return !exists || awaitInTime(m_driver, {context});
}

bool awaitInTime(const DriverCalls& driver, std::vector<CUcontext> contexts) {
    const auto finished = std::make_shared<std::promise<void>>();
    const std::future<void> end = finished->get_future();
    startOwnThread("warpglass-wait", [&driver, finished, contexts = std::move(contexts)] {
        for (CUcontext context : contexts) {
            // A context that has failed, or a driver that has shut down, has nothing left to wait for.
            std::ignore = driver.makeCurrent(context) && driver.synchronise();
        }
        finished->set_value();
    });
    return end.wait_for(kLongestGpuWait) == std::future_status::ready;
}

} // namespace wg::collector
