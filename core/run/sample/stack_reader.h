#pragma once

#include "core/run/sample/interpreter.h"
#include "core/run/sample/unwinder.h"

namespace wg::sample {

using StackPtr = std::shared_ptr<const RawStack>;

/// One of the times at which every thread is looked at.
struct Tick {
    /// Ticks that the sampler was too late for are skipped.
    std::int64_t number = 0;
    std::int64_t timeNs = 0;
};

/// Reads the stacks of one process, for as long as that runs one program.
class StackReader {
public:
    StackReader(CodeFiles& files, const TaskStatus& task);
    StackReader(const StackReader&) = delete;

    /// Call it before reading a thread. False if the process has turned into another program, or may not be read.
    bool turnTo(const TaskStatus& task, Tick tick);

    StackPtr ofWaiting(const Whereabouts& where);

    struct Snapshot {
        std::int64_t timeNs = 0;
        std::int64_t intervalNs = 0;
        StackPtr stack;
    };
    [[nodiscard]] bool hasTimer() { return snapshotAddress() != 0; }
    /// Empty unless the thread has left one after that time.
    std::optional<Snapshot> snapshotAfter(std::int64_t timeNs);
    /// For a running thread with no recent snapshot. `earlier` may be null.
    StackPtr ofRunning(const StackPtr& earlier);

    [[nodiscard]] bool hasUnknownPython() const { return m_python.isUnknownVersion; }
    [[nodiscard]] bool hasStoppedTimers() const { return m_areTimersStopped; }

private:
    void readMap();
    std::uint64_t snapshotAddress();
    std::vector<PythonFrame> currentPythonFrames();

    TaskStatus m_task;
    Tick m_tick;
    std::string m_program;
    /// The kernel gives each program some random bytes, by which it can be told from the next.
    std::uint64_t m_markAddress = 0;
    std::uint64_t m_mark = 0;
    std::unique_ptr<spool::ProcessMemory> m_memory = std::make_unique<spool::ProcessMemory>();
    CodeMap m_code;
    std::int64_t m_firstNs = 0;
    std::optional<Tick> m_mapReadAt;
    Unwinder m_unwinder{m_code, *m_memory, [this] { readMap(); }};
    Interpreter::Search m_python;
    std::uint64_t m_timedThreads = 0;
    std::unordered_map<int, std::uint64_t> m_snapshots;
    bool m_areTimersStopped = false;
    std::int64_t m_timersListedAt = -1;
};

} // namespace wg::sample
