#include "core/run/sample/sampler.h"

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/import/spool/spool_control.h"
#include "core/model/secrets.h"
#include "core/run/sample/sampled_process.h"
#include "core/run/sample/task_finder.h"

#include <fmt/format.h>

#include <csignal>
#include <random>

namespace wg::sample {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kNotableLoss = 0.02;

std::int64_t monotonicNs() {
    return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

std::int64_t kernelTickNs() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

/// A missing snapshot says that a thread was in the kernel at the last tick, but its stack is read as it is now. So
/// while that happens, threads are looked at just after a tick. Otherwise any moment is better, as loops may keep time.
std::int64_t inStepWithKernel(std::int64_t dueNs, const Sampling& sampling) {
    constexpr std::int64_t kRecentNs = 1'000'000'000;
    const std::int64_t tickNs = sampling.kernelTickNs;
    if (dueNs - sampling.lastInKernelNs > kRecentNs || sampling.lastSnapshotNs == 0 || sampling.periodNs < 2 * tickNs) {
        return dueNs;
    }
    return dueNs + tickNs - (dueNs - sampling.lastSnapshotNs) % tickNs;
}

} // namespace

class Sampler::Loop {
public:
    Loop(int ancestor, const std::filesystem::path& spoolFolder, const RunSettings& run)
        : sink(spoolFolder), m_gate(spoolFolder, run),
          m_mask(maskForOwnRun(run)), m_sampling{.periodNs = periodNsOf(run),
                                                 .kernelTickNs = kernelTickNs(),
                                                 .sink = sink},
          m_finder(ancestor, {.hasProcess = [this](int process) { return m_processes.contains(process); },
                              .hasThread = [this](TaskId task) { return hasThread(task); },
                              .add = [this](const TaskStatus& task) { add(task); }}) {}

    void run(const std::stop_token& stop) try {
        const std::int64_t periodNs = m_sampling.periodNs;
        const std::int64_t startNs = monotonicNs();
        // A steady beat could fall in step with the program's loop.
        std::minstd_rand random;
        std::uniform_int_distribution<std::int64_t> jitterNs(0, periodNs / 2);
        std::mutex mutex;
        std::condition_variable_any stopped;
        const auto tickAt = [&](std::int64_t ns) { return Tick{.number = (ns - startNs) / periodNs, .timeNs = ns}; };
        for (std::unique_lock lock(mutex); !stop.stop_requested();) {
            const Tick tick = tickAt(monotonicNs());
            look(tick);
            // With very many threads it takes half a core at most, and each sample stands for more ticks.
            const std::int64_t restedNs = 2 * monotonicNs() - tick.timeNs;
            const std::int64_t dueNs = std::max(
                inStepWithKernel(startNs + (tick.number + 1) * periodNs + jitterNs(random), m_sampling), restedNs);
            stopped.wait_until(lock, stop, Clock::time_point(std::chrono::nanoseconds(dueNs)), [] { return false; });
        }
        // Once more, to count what was missed if the program ended while the sampler was held up.
        const Tick last = tickAt(monotonicNs());
        look(last);
        closeAll(last);
        noteLosses();
    } catch (const std::exception& error) {
        failure = error.what();
    }

    SampleSink sink;
    std::string failure;

private:
    [[nodiscard]] bool hasThread(TaskId task) const {
        const auto process = m_processes.find(task.process);
        return process != m_processes.end() && process->second.hasThread(task.thread);
    }

    void add(const TaskStatus& task) {
        m_processes.try_emplace(task.id.process, m_sampling, m_files, m_mask).first->second.addThread(task);
    }

    void look(Tick tick) {
        m_finder.look(tick.timeNs);
        if (!m_gate.isOpen()) {
            closeAll(tick);
            return;
        }
        for (auto process = m_processes.begin(); process != m_processes.end();) {
            process = process->second.look(tick) ? std::next(process) : m_processes.erase(process);
        }
    }

    void closeAll(Tick tick) {
        for (auto& entry : m_processes) {
            entry.second.close(tick);
        }
    }

    void noteLosses() {
        const double share = shareOf(m_sampling.lostSamples, m_sampling.lostSamples + m_sampling.keptSamples);
        if (share > kNotableLoss) {
            sink.add(
                spool::SamplingNote(),
                fmt::format("The sampler fell behind or was suspended, and missed {} of its samples. The functions' "
                            "times are too low by that much.",
                            formatShare(share)));
        }
    }

    CaptureGate m_gate;
    spool::SecretMask m_mask;
    Sampling m_sampling;
    CodeFiles m_files;
    std::map<int, SampledProcess> m_processes;
    TaskFinder m_finder;
};

Sampler::Sampler(int ancestor, const std::filesystem::path& spoolFolder, const RunSettings& run, const Method& method) {
    // The threads inherit this, and leave the launcher's signals to the thread that attends to them.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
        &previous, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
    m_loop = std::make_unique<Loop>(ancestor, spoolFolder, run);
    if (method.kind != Method::Kind::WithTimers) {
        m_loop->sink.add(spool::SamplingNote(), method.shortfall());
    }
    if (method.kind != Method::Kind::None) {
        m_thread = std::jthread([this](const std::stop_token& stop) { m_loop->run(stop); });
    }
}

Sampler::~Sampler() = default;

std::string Sampler::finish() {
    m_thread = {};
    const std::string writing = m_loop->sink.finish();
    return writing.empty() ? m_loop->failure : writing;
}

} // namespace wg::sample
