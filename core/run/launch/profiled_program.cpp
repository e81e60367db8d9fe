#include "core/run/launch/profiled_program.h"

#include "core/run/supervisor/signals.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <thread>

using namespace std::chrono_literals;

namespace wg {
namespace {

constexpr auto kWaitStep = 5ms;
constexpr auto kLongestFlushWait = 2s;
constexpr auto kTerminateGrace = 3s;
/// Most children end within a moment of their parent, and need no word.
constexpr auto kSilentWait = 200ms;
constexpr auto kListingPeriod = 1s;
/// After SIGTERM or SIGHUP. Schedulers usually kill 30 s later, and the session must be finished by then.
constexpr auto kLongestWaitAfterTerminate = 10s;

spool::SecretMask maskOf(const Command& command) {
    spool::SecretMask mask;
    mask.learn(command.arguments);
    for (const auto& [name, value] : command.environment) {
        mask.learn(std::array{fmt::format("{}={}", name, value)});
    }
    return mask;
}

SupervisedProgram startWithoutStaleSignals(const Command& command, const std::filesystem::path& spoolFolder) {
    discardAllButEndingSignals();
    return {command, spoolFolder};
}

bool isFromKeyboard(int signal) {
    return signal == SIGINT || signal == SIGQUIT;
}

} // namespace

ProfiledProgram::ProfiledProgram(const Command& command, Options options)
    : m_options(std::move(options)), m_mask(maskOf(command)), m_hasOwnSession(!command.outputFile.empty()),
      m_program(startWithoutStaleSignals(command, m_options.spoolFolder)) {}

bool ProfiledProgram::isRunning(const std::stop_token& stop) {
    std::this_thread::sleep_for(kWaitStep);
    return attend(stop);
}

bool ProfiledProgram::attend(const std::stop_token& stop) {
    if (m_isOver) {
        return false;
    }
    m_program.poll();
    const SignalRelay::News signals = m_signals.poll(m_program);
    for (const int signal : signals.caught) {
        noteSignal(signal);
    }
    for (const SignalRelay::Verdict verdict : signals.settled) {
        passOn(verdict);
    }
    if (m_stopReason == StopReason::None && m_program.hasProcesses()) {
        const std::chrono::duration<double> elapsed = Clock::now() - m_startTime;
        if (stop.stop_requested()) {
            m_stopReason = StopReason::User;
        } else if (m_options.timeoutSeconds > 0 && elapsed.count() >= m_options.timeoutSeconds) {
            m_stopReason = StopReason::Timeout;
        }
    }
    if (!m_program.hasProcesses()) {
        m_isOver = true;
    } else if (m_stopReason != StopReason::None) {
        m_isOver = !goOnStopping();
    } else if (m_program.status()) {
        m_isOver = !goOnWaiting();
    }
    return !m_isOver;
}

void ProfiledProgram::interrupt(int signal) {
    m_program.poll();
    noteSignal(signal);
    passOn({.signal = signal});
}

void ProfiledProgram::noteSignal(int signal) {
    if (!isEndingSignal(signal)) {
        return;
    }
    m_wasSignalled = true;
    m_wasTerminated = m_wasTerminated || !isFromKeyboard(signal);
    // The Ctrl+C that ended the program is not also the end of the wait: its children may be saving their work.
    if (!m_awaited.empty()) {
        m_left = m_awaited;
        m_waitEnd = isFromKeyboard(signal) ? Clock::now() : m_waitEnd;
    }
}

void ProfiledProgram::passOn(SignalRelay::Verdict verdict) {
    if (!m_program.status()) {
        if (!verdict.hasReachedProgram) {
            signalProgram(verdict.signal);
        }
    } else if (!verdict.hasReachedProgram && !isFromKeyboard(verdict.signal) && m_options.waitsForChildren) {
        for (const RunningProcess& orphan : m_program.topProcesses()) {
            kill(orphan.pid, verdict.signal);
        }
    }
}

void ProfiledProgram::signalProgram(int signal) const {
    // With no terminal to do it, we end the program's whole group.
    kill(m_hasOwnSession && isEndingSignal(signal) ? -pid() : pid(), signal);
}

std::vector<ProfiledProgram::Child> ProfiledProgram::describeAll(const std::vector<RunningProcess>& processes) const {
    std::vector<Child> children;
    children.reserve(processes.size());
    for (const RunningProcess& process : processes) {
        children.push_back(describe(process.pid));
    }
    return children;
}

bool ProfiledProgram::hasFlushed() {
    m_flushDeadline = m_flushDeadline.value_or(Clock::now() + kLongestFlushWait);
    return m_options.requestFlush() || Clock::now() > *m_flushDeadline;
}

bool ProfiledProgram::goOnWaiting() {
    const Clock::time_point now = Clock::now();
    if (!m_waitStart) {
        m_waitStart = now;
        m_nextListing = now + kSilentWait;
        m_waitEnd = m_options.waitsForChildren ? std::nullopt : std::optional(m_nextListing);
    }
    if (m_wasTerminated && !m_waitEnd) {
        m_waitEnd = now + kLongestWaitAfterTerminate;
    }
    if (m_waitEnd && now >= *m_waitEnd) {
        if (!hasFlushed()) {
            return true;
        }
        if (std::vector<Child> running = describeAll(processes()); !running.empty()) {
            m_left = std::move(running);
        }
        return false;
    }
    if (now >= m_nextListing) {
        m_nextListing = now + kListingPeriod;
        if (std::vector<Child> running = describeAll(m_program.topProcesses()); !running.empty()) {
            m_awaited = std::move(running);
        }
    }
    return true;
}

bool ProfiledProgram::goOnStopping() {
    if (!m_terminateTime) {
        // SIGTERM skips the collector's exit handler, so it is asked to empty CUPTI first.
        if (!hasFlushed()) {
            return true;
        }
        m_terminateTime = Clock::now();
        if (!m_program.status() || m_hasOwnSession) {
            signalProgram(SIGTERM);
        }
    }
    // Not before, since a launcher such as torchrun passes it on to its workers itself.
    if (m_program.status() && !std::exchange(m_hasTerminatedChildren, true)) {
        for (const RunningProcess& child : processes()) {
            if (!m_hasOwnSession || child.group != pid()) {
                kill(child.pid, SIGTERM);
            }
        }
    }
    const Clock::duration overdue = Clock::now() - *m_terminateTime - kTerminateGrace;
    if (overdue > kTerminateGrace && m_program.status()) {
        // They belong to another user, or hang in the driver.
        m_left = describeAll(processes());
        return false;
    }
    if (overdue > Clock::duration::zero()) {
        if (!m_program.status()) {
            kill(pid(), SIGKILL);
        }
        for (const RunningProcess& process : processes()) {
            kill(process.pid, SIGKILL);
        }
    }
    return true;
}

std::string listChildren(const std::vector<ProfiledProgram::Child>& children) {
    constexpr std::size_t kMostNamed = 8;
    std::string list;
    for (const ProfiledProgram::Child& child : std::span(children).first(std::min(children.size(), kMostNamed))) {
        list.append(list.empty() ? "" : ", ").append(child.description);
    }
    return children.size() > kMostNamed ? fmt::format("{} and {} more", list, children.size() - kMostNamed) : list;
}

} // namespace wg
