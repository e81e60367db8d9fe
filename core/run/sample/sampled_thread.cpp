#include "core/run/sample/sampled_thread.h"

#include "core/base/text.h"

#include <utility>

namespace wg::sample {
namespace {

constexpr std::int64_t kDormantAfterNs = 1'000'000'000;
/// A longer wait is written in parts, so that the live view has it and a crash keeps it.
constexpr std::int64_t kLongestSampleNs = 10'000'000'000;
/// What is seen after a longer absence says little about the time before.
constexpr std::int64_t kMostTicksBridged = 10;
constexpr std::size_t kMostUnsettled = 100;

bool isCollectorThread(std::string_view name) {
    return name == "warpglass-flush" || name == "warpglass-wait";
}

} // namespace

bool SampledThread::isDormant() const {
    return m_wait && m_wait->span.endNs - m_wait->sinceNs > kDormantAfterNs;
}

Whereabouts::State SampledThread::look(Tick tick, const ReaderSource& readerFor) {
    using State = Whereabouts::State;
    const std::optional<Schedule> schedule = scheduleOf(m_task.id);
    if (m_wait && schedule == m_wait->schedule) {
        goOnWaiting(tick);
        return State::Waiting;
    }
    endWait(tick);
    const Whereabouts where = schedule ? whereaboutsOf(m_task.id) : Whereabouts();
    StackReader* reader = where.state == State::Running || where.state == State::Waiting ? readerFor(m_task) : nullptr;
    if (reader == nullptr) {
        if (where.state == State::Gone) {
            // It may have lived through all the ticks that were missed.
            m_sampling.lostSamples += std::max<std::int64_t>(ticksMissedBefore(tick) - kMostTicksBridged, 0);
        }
        return where.state;
    }
    const TimeSpan span = spanUpTo(tick);
    if (where.state == State::Running) {
        readName();
        takeRunning(span, *schedule, *reader);
        return where.state;
    }
    // First, since it may wake at any moment.
    m_wait = {.span = span, .stack = reader->ofWaiting(where), .schedule = *schedule, .sinceNs = span.startNs};
    readName();
    if (!m_unsettled.empty()) {
        takeSnapshot(*reader);
    }
    m_lastStack = m_wait->stack;
    m_waitedUntilNs = tick.timeNs;
    m_settledAtCpuNs = schedule->cpuNs;
    return where.state;
}

std::int64_t SampledThread::ticksMissedBefore(Tick tick) const {
    return m_last ? tick.number - m_last->number - 1 : 0;
}

TimeSpan SampledThread::spanUpTo(Tick tick) {
    const std::int64_t missed = ticksMissedBefore(tick);
    const std::int64_t bridged = std::min(missed, kMostTicksBridged);
    m_sampling.lostSamples += missed - bridged;
    m_last = tick;
    return {tick.timeNs - bridged * m_sampling.periodNs, tick.timeNs};
}

void SampledThread::goOnWaiting(Tick tick) {
    // By whole periods, so that the ticks' jitter does not weigh.
    m_wait->span.endNs += (tick.number - m_last->number) * m_sampling.periodNs;
    m_waitedUntilNs = tick.timeNs;
    m_last = tick;
    if (const TimeSpan span = m_wait->span; span.durationNs() > kLongestSampleNs) {
        write({span.startNs, span.endNs - m_sampling.periodNs}, m_wait->stack, false);
        m_wait->span.startNs = span.endNs;
    }
}

void SampledThread::endWait(Tick tick) {
    if (isDormant() && ticksMissedBefore(tick) > 0) {
        // It was not looked at in between, and most likely woke last.
        goOnWaiting({tick.number - 1, std::max(tick.timeNs - m_sampling.periodNs, m_last->timeNs)});
    }
    if (const std::optional<Wait> wait = std::exchange(m_wait, {})) {
        write(wait->span, wait->stack, false);
    }
}

void SampledThread::takeSnapshot(StackReader& reader) {
    if (std::optional<StackReader::Snapshot> snapshot = reader.snapshotAfter(m_snapshot.timeNs)) {
        m_snapshot = std::move(*snapshot);
        m_sampling.lastSnapshotNs = std::max(m_sampling.lastSnapshotNs, m_snapshot.timeNs);
        m_lastStack = m_snapshot.timeNs > m_waitedUntilNs ? m_snapshot.stack : m_lastStack;
        settle(m_snapshot.stack);
    }
}

void SampledThread::takeRunning(TimeSpan span, Schedule schedule, StackReader& reader) {
    takeSnapshot(reader);
    const std::int64_t ranNs = schedule.cpuNs - m_settledAtCpuNs;
    // Between two snapshots of a thread that runs its own code throughout.
    const std::int64_t gapNs = (m_snapshot.intervalNs / m_sampling.kernelTickNs + 1) * m_sampling.kernelTickNs;
    // An older one would give time in the kernel to the code that ran before it.
    if (const std::int64_t ageNs = span.endNs - m_snapshot.timeNs;
        m_snapshot.timeNs > m_waitedUntilNs && ageNs <= gapNs) {
        // At the snapshot's own time, so that it goes with what the GPU did just then.
        write({span.startNs - ageNs, m_snapshot.timeNs}, m_snapshot.stack, true);
    } else {
        m_unsettled.push_back(span);
        // One that has only just woken, or waits for a core, will soon leave a snapshot. One in the kernel will not.
        if (reader.hasTimer() && ranNs < gapNs && m_unsettled.size() < kMostUnsettled) {
            m_lastStack = m_lastStack ? m_lastStack : reader.ofRunning({});
            return;
        }
        m_sampling.lastInKernelNs = span.endNs;
        settle(reader.ofRunning(m_lastStack));
    }
    m_settledAtCpuNs = schedule.cpuNs;
}

void SampledThread::settle(const StackPtr& stack) {
    for (const TimeSpan span : std::exchange(m_unsettled, {})) {
        write(span, stack, true);
    }
}

void SampledThread::close(Tick tick) {
    settle(m_snapshot.stack ? m_snapshot.stack : m_lastStack);
    endWait(tick);
    m_last.reset();
}

void SampledThread::readName() {
    if (const std::string name(trimmed(readTaskFile(m_task.id, "comm"))); !name.empty() && name != m_name) {
        m_name = name;
        m_isNameWritten = false;
    }
}

void SampledThread::write(TimeSpan span, const StackPtr& stack, bool isRunning) {
    if (isCollectorThread(m_name)) {
        return;
    }
    const spool::CpuSample sample{.startNs = span.startNs,
                                  .endNs = span.endNs,
                                  .pid = static_cast<std::uint32_t>(m_task.ownId.process),
                                  .thread = static_cast<std::uint32_t>(m_task.ownId.thread),
                                  .periodNs = static_cast<std::uint32_t>(m_sampling.periodNs),
                                  .isRunning = isRunning ? 1U : 0U};
    const std::int64_t samples = span.durationNs() / m_sampling.periodNs + 1;
    (m_sampling.sink.add(sample, stack) ? m_sampling.keptSamples : m_sampling.lostSamples) += samples;
    if (!std::exchange(m_isNameWritten, true)) {
        m_sampling.sink.add(spool::SampledThread{sample.pid, sample.thread}, m_name);
    }
}

} // namespace wg::sample
