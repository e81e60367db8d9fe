#include "core/run/launch/signal_relay.h"

#include "core/run/supervisor/signals.h"

#include <algorithm>
#include <csignal>

namespace wg {
namespace {

/// Slurm and systemd signal the processes of a job one after another.
constexpr std::chrono::milliseconds kLongestSweep{100};

} // namespace

void SignalRelay::collect(SupervisedProgram& program, News& news) {
    const auto see = [&](int signal, bool Sighting::*seer) -> Sighting& {
        auto same =
            std::ranges::find_if(m_open, [&](const Sighting& each) { return each.signal == signal && !(each.*seer); });
        if (same == m_open.end()) {
            same = m_open.insert(m_open.end(), {.signal = signal, .time = Clock::now()});
            news.caught.push_back(signal);
        }
        (*same).*seer = true;
        return *same;
    };
    while (const int signal = takeSignal()) {
        see(signal, &Sighting::byLauncher);
    }
    for (const WitnessedSignal signal : program.takeWitnessedSignals()) {
        see(signal.number, &Sighting::bySupervisor).isFromProgram = signal.isFromProgram;
    }
}

/// `timeout` signals its child and then its group. The kernel would have made one of the two, unless they are
/// real-time.
bool SignalRelay::isEcho(const Sighting& sighting) const {
    const auto delivered = m_lastDelivered.find(sighting.signal);
    return sighting.signal < SIGRTMIN && delivered != m_lastDelivered.end() &&
           std::chrono::abs(delivered->second - sighting.time) < kLongestSweep;
}

SignalRelay::News SignalRelay::poll(SupervisedProgram& program) {
    News news;
    const Clock::time_point overdue = Clock::now() - kLongestSweep;
    if (!m_open.empty() && m_open.front().time <= overdue) {
        // On a busy machine the supervisor may not have run yet.
        program.catchUp();
    }
    collect(program, news);
    for (const Sighting& each : m_open) {
        if (each.byLauncher && each.bySupervisor) {
            m_lastDelivered[each.signal] = each.time;
        }
    }
    std::erase_if(m_open, [&](const Sighting& each) {
        const bool hasReachedProgram = each.byLauncher && each.bySupervisor;
        if (!hasReachedProgram && each.time > overdue) {
            return false;
        }
        // A program may signal its parent to say that it is ready. That must not come back to it.
        const bool isForParent = !each.byLauncher && each.isFromProgram && !isEndingSignal(each.signal);
        if (hasReachedProgram || (!isForParent && !isEcho(each))) {
            news.settled.push_back({each.signal, hasReachedProgram});
        }
        return true;
    });
    return news;
}

} // namespace wg
