#include "core/run/supervisor/signals.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <span>

namespace wg {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};

/// By number.
std::array<std::atomic<int>, NSIG> pendingCounts;
std::array<std::atomic<int>, NSIG> lastSenders;
std::atomic<bool> areEndingSignalsCaught = false;

void remember(int number, siginfo_t* info, void* /*context*/) {
    // Apart from a terminal's, what the kernel sends is about this process's own limits and timers.
    const bool isFromProcess = info->si_code == SI_USER || info->si_code == SI_QUEUE || info->si_code == SI_TKILL;
    if (number != SIGXFSZ && (isFromProcess || isEndingSignal(number))) {
        lastSenders[static_cast<std::size_t>(number)] = isFromProcess ? info->si_pid : 0;
        ++pendingCounts[static_cast<std::size_t>(number)];
    }
}

/// A handler is reset by exec, so children get the default. What was ignored, as under nohup, stays ignored.
void setUnlessIgnored(std::span<const int> numbers, const struct sigaction& action) {
    for (const int number : numbers) {
        if (struct sigaction current{}; sigaction(number, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
            sigaction(number, &action, nullptr);
        }
    }
}

void catchEach(std::span<const int> numbers) {
    struct sigaction action {};
    action.sa_sigaction = remember;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    setUnlessIgnored(numbers, action);
    // With SIGXFSZ caught, a file size limit is just a failed write, which can be reported.
    setUnlessIgnored(std::array{SIGXFSZ}, action);
}

} // namespace

bool isEndingSignal(int number) {
    return std::ranges::count(kEndingSignals, number) > 0;
}

std::vector<int> signalsForProgram() {
    std::vector<int> numbers{SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU, SIGURG, SIGIO, SIGPWR};
    numbers.insert(numbers.end(), kEndingSignals.begin(), kEndingSignals.end());
    for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) {
        numbers.push_back(number);
    }
    return numbers;
}

bool catchEndingSignals() {
    catchEach(kEndingSignals);
    return !areEndingSignalsCaught.exchange(true);
}

void releaseEndingSignals() {
    areEndingSignalsCaught = false;
    setUnlessIgnored(kEndingSignals, {});
}

void catchSignalsForProgram() {
    catchEach(signalsForProgram());
    areEndingSignalsCaught = true;
}

void surviveBrokenPipes() {
    std::signal(SIGPIPE, [](int) {});
}

bool isStandardErrorATerminal() {
    return isatty(STDERR_FILENO) != 0;
}

int takeSignal() {
    for (int number = 0; std::atomic<int> & pending : pendingCounts) {
        for (int count = pending; count > 0;) {
            if (pending.compare_exchange_weak(count, count - 1)) {
                return number;
            }
        }
        ++number;
    }
    return 0;
}

int lastSenderOf(int number) {
    return lastSenders[static_cast<std::size_t>(number)];
}

bool takeEndingSignal() {
    discardAllButEndingSignals();
    return isEndingSignal(takeSignal());
}

void discardAllButEndingSignals() {
    for (int number = 0; std::atomic<int> & pending : pendingCounts) {
        if (!isEndingSignal(number++) && pending > 0) {
            pending = 0;
        }
    }
}

} // namespace wg
