#pragma once

#include "core/model/event.h"
#include "core/run/sample/sample_sink.h"
#include "core/run/sample/stack_reader.h"

namespace wg::sample {

/// What all threads share.
struct Sampling {
    std::int64_t periodNs = 0;
    std::int64_t kernelTickNs = 0;
    SampleSink& sink;
    /// Of any thread: the latest snapshot, which marks a tick of the kernel, and the latest sample in the kernel.
    std::int64_t lastSnapshotNs = 0;
    std::int64_t lastInKernelNs = 0;
    /// Of one period each.
    std::int64_t keptSamples = 0;
    std::int64_t lostSamples = 0;
};

/// Gives each tick of one thread's life a stack. The tick decides whether it runs or waits, so that both are shares of
/// wall time; and ticks in one wait make one sample.
class SampledThread {
public:
    /// Gives the reader of its process, turned to this thread. Null if that cannot be read.
    using ReaderSource = std::function<StackReader*(const TaskStatus&)>;

    SampledThread(Sampling& sampling, const TaskStatus& task) : m_sampling(sampling), m_task(task) {}

    Whereabouts::State look(Tick tick, const ReaderSource& readerFor);
    /// Writes what is open, because the thread has ended or what follows is not kept.
    void close(Tick tick);
    /// Then it need not be looked at every time.
    [[nodiscard]] bool isDormant() const;
    [[nodiscard]] std::int64_t lastTick() const { return m_last ? m_last->number : -1; }

private:
    struct Wait {
        TimeSpan span;
        StackPtr stack;
        Schedule schedule;
        std::int64_t sinceNs = 0;
    };

    [[nodiscard]] std::int64_t ticksMissedBefore(Tick tick) const;
    TimeSpan spanUpTo(Tick tick);
    void goOnWaiting(Tick tick);
    void takeRunning(TimeSpan span, Schedule schedule, StackReader& reader);
    void endWait(Tick tick);
    void takeSnapshot(StackReader& reader);
    void settle(const StackPtr& stack);
    void write(TimeSpan span, const StackPtr& stack, bool isRunning);
    void readName();

    Sampling& m_sampling;
    TaskStatus m_task;
    std::string m_name;
    bool m_isNameWritten = false;
    std::optional<Tick> m_last;
    std::optional<Wait> m_wait;
    std::int64_t m_waitedUntilNs = 0;
    StackReader::Snapshot m_snapshot;
    /// Whichever came last, of a snapshot or a wait.
    StackPtr m_lastStack;
    /// Its CPU time when it last had a stack.
    std::int64_t m_settledAtCpuNs = 0;
    /// Times at which it ran, and which the next snapshot will stand for.
    std::vector<TimeSpan> m_unsettled;
};

} // namespace wg::sample
