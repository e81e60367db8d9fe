#include "core/run/sample/task_finder.h"

#include "core/run/supervisor/process_tree.h"

#include <tuple>
#include <utility>

namespace wg::sample {
namespace {

constexpr int kMostExaminedIds = 500;
/// Ids do not tell of an orphan that was adopted, and some containers hide the newest.
constexpr std::int64_t kSearchPeriodNs = 5'000'000'000;

} // namespace

bool TaskFinder::examine(int thread) const {
    const std::optional<TaskStatus> task = statusOf(thread);
    if (task &&
        (m_known.hasProcess(task->id.process) || task->parent == m_ancestor || m_known.hasProcess(task->parent))) {
        m_known.add(*task);
    }
    return task.has_value();
}

void TaskFinder::searchAll() const {
    for (const RunningProcess& process : descendantsOf(m_ancestor)) {
        for (const int thread : threadsOf(process.pid)) {
            if (const auto task = m_known.hasThread({process.pid, thread}) ? std::nullopt : statusOf(thread)) {
                m_known.add(*task);
            }
        }
    }
}

void TaskFinder::look(std::int64_t nowNs) {
    // A task has its id a moment before it shows.
    for (const int thread : std::exchange(m_unseen, {})) {
        std::ignore = examine(thread);
    }
    const int last = std::exchange(m_newest, newestTaskId());
    if (nowNs >= m_nextSearchNs || m_newest < last || m_newest - last > kMostExaminedIds) {
        m_nextSearchNs = nowNs + kSearchPeriodNs;
        searchAll();
        return;
    }
    for (int thread = last + 1; thread <= m_newest; ++thread) {
        if (!examine(thread)) {
            m_unseen.push_back(thread);
        }
    }
}

} // namespace wg::sample
