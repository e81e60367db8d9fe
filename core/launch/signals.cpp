#include "core/launch/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace wg {
namespace {

std::atomic<int> pendingFromProcess = 0;
std::atomic<int> pendingFromTerminal = 0;

void remember(int number, siginfo_t* info, void* /*context*/) {
    // With SIGXFSZ caught, a file size limit is just a failed write, which can be reported.
    if (number != SIGXFSZ) {
        (info->si_code == SI_KERNEL && number != SIGHUP ? pendingFromTerminal : pendingFromProcess) = number;
    }
}

/// A handler is reset by exec, so children get the default. What was ignored, as under nohup, stays ignored.
void setUnlessIgnored(const struct sigaction& action) {
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ}) {
        if (struct sigaction current{}; sigaction(number, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
            sigaction(number, &action, nullptr);
        }
    }
}

} // namespace

void catchEndingSignals() {
    struct sigaction action {};
    action.sa_sigaction = remember;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    setUnlessIgnored(action);
}

void releaseEndingSignals() {
    setUnlessIgnored({});
}

void surviveBrokenPipes() {
    std::signal(SIGPIPE, [](int) {});
}

bool isStandardErrorATerminal() {
    return isatty(STDERR_FILENO) != 0;
}

CaughtSignal takeSignal() {
    if (const int number = pendingFromProcess.exchange(0); number != 0) {
        return {number, false};
    }
    return {pendingFromTerminal.exchange(0), true};
}

} // namespace wg
