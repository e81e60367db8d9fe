#include "core/launch/signal_relay.h"

#include "core/launch/signals.h"

#include <algorithm>

namespace wg {
namespace {

/// Slurm and systemd signal the processes of a job one after another.
constexpr std::chrono::milliseconds kLongestSweep{100};

} // namespace

void SignalRelay::collect(SupervisedProgram& program, News& news) {
    const auto see = [&](int signal, bool Sighting::*seer) {
        auto same =
            std::ranges::find_if(m_open, [&](const Sighting& each) { return each.signal == signal && !(each.*seer); });
        if (same == m_open.end()) {
            same = m_open.insert(m_open.end(), {.signal = signal, .time = Clock::now()});
            news.caught.push_back(signal);
        }
        (*same).*seer = true;
    };
    while (const int signal = takeSignal()) {
        see(signal, &Sighting::byLauncher);
    }
    for (const int signal : program.takeWitnessedSignals()) {
        see(signal, &Sighting::bySupervisor);
    }
}

SignalRelay::News SignalRelay::poll(SupervisedProgram& program) {
    News news;
    const Clock::time_point overdue = Clock::now() - kLongestSweep;
    if (!m_open.empty() && m_open.front().time <= overdue) {
        // On a busy machine the supervisor may not have run yet.
        program.catchUp();
    }
    collect(program, news);
    std::erase_if(m_open, [&](const Sighting& each) {
        const bool hasReachedGroup = each.byLauncher && each.bySupervisor;
        if (!hasReachedGroup && each.time > overdue) {
            return false;
        }
        // A program may signal its parent to say that it is ready. That must not come back to it.
        if (each.byLauncher || isEndingSignal(each.signal)) {
            news.settled.push_back({each.signal, hasReachedGroup});
        }
        return true;
    });
    return news;
}

} // namespace wg
