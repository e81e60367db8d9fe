#pragma once

#include "core/run/sample/proc_files.h"

#include <functional>

namespace wg::sample {

/// Finds the new threads and processes among the descendants of a process. The kernel numbers them in order, so this
/// costs next to nothing while none is made, however many the machine has.
class TaskFinder {
public:
    struct Known {
        std::function<bool(int process)> hasProcess;
        std::function<bool(TaskId)> hasThread;
        /// Parents come before their children.
        std::function<void(const TaskStatus&)> add;
    };

    TaskFinder(int ancestor, Known known) : m_ancestor(ancestor), m_known(std::move(known)) {}

    void look(std::int64_t nowNs);

private:
    void searchAll() const;
    /// False if there is no such task, or not yet.
    [[nodiscard]] bool examine(int thread) const;

    int m_ancestor;
    Known m_known;
    int m_newest = 0;
    std::int64_t m_nextSearchNs = 0;
    std::vector<int> m_unseen;
};

} // namespace wg::sample
