#pragma once

#include "core/model/entities.h"
#include "core/run/launch/signal_relay.h"

#include <functional>
#include <stop_token>

namespace wg {

enum class StopReason : std::uint8_t { None, User, Timeout };

/// Watches over a running program and its descendants: passes signals on to it, waits for the children that outlive it,
/// and stops them all when asked or when its time is up.
class ProfiledProgram {
public:
    struct Options {
        /// 0 is no limit.
        double timeoutSeconds = 0;
        bool waitsForChildren = false;
        /// Empty if it is not recorded.
        std::filesystem::path spoolFolder;
        /// Called until it gives true, before processes are stopped or left to themselves.
        std::function<bool()> requestFlush = [] { return true; };
    };

    struct Child {
        int pid = 0;
        /// Its command line and pid.
        std::string description;
    };

    /// Throws `Error` if it cannot start.
    ProfiledProgram(const Command& command, Options options);

    [[nodiscard]] int pid() const { return m_program.pid(); }
    /// All of its processes descend from this one.
    [[nodiscard]] int supervisorPid() const { return m_program.supervisorPid(); }
    /// Waits a moment for the run to end.
    bool isRunning(const std::stop_token& stop);
    /// The same with no wait.
    bool attend(const std::stop_token& stop);
    /// Passes on a signal that the user gave elsewhere.
    void interrupt(int signal);

    /// The program's, once the run has ended.
    [[nodiscard]] ExitStatus status() const { return m_program.status().value_or(ExitStatus()); }
    [[nodiscard]] StopReason stopReason() const { return m_stopReason; }
    /// Whether the user wanted it to end, by Stop or by a signal. It should then not be run again.
    [[nodiscard]] bool wasInterrupted() const { return m_wasSignalled || m_stopReason == StopReason::User; }
    /// Whether its supervisor was killed, so that its end is not known.
    [[nodiscard]] bool isLost() const { return m_program.isLost(); }

    [[nodiscard]] std::vector<RunningProcess> processes() const { return m_program.processes(); }
    [[nodiscard]] Child describe(int pid) const { return {pid, describeProcess(pid, m_mask)}; }
    /// The children that have outlived the program, and are being waited for.
    [[nodiscard]] const std::vector<Child>& awaitedChildren() const { return m_awaited; }
    /// Those that were running when the wait for them was interrupted, or that nobody waited for.
    [[nodiscard]] const std::vector<Child>& leftChildren() const { return m_left; }

private:
    using Clock = std::chrono::steady_clock;

    void noteSignal(int signal);
    void passOn(SignalRelay::Verdict verdict);
    void signalProgram(int signal) const;
    [[nodiscard]] std::vector<Child> describeAll(const std::vector<RunningProcess>& processes) const;
    /// Whether the collectors have emptied CUPTI, or have had their time since the first call.
    bool hasFlushed();
    /// These two give false once the run is over.
    bool goOnWaiting();
    bool goOnStopping();

    Options m_options;
    spool::SecretMask m_mask;
    bool m_hasOwnSession;
    SupervisedProgram m_program;
    SignalRelay m_signals;
    Clock::time_point m_startTime = Clock::now();
    bool m_isOver = false;
    bool m_wasSignalled = false;
    std::optional<Clock::time_point> m_flushDeadline;

    std::optional<Clock::time_point> m_waitStart;
    std::optional<Clock::time_point> m_waitEnd;
    bool m_wasTerminated = false;
    Clock::time_point m_nextListing;
    std::vector<Child> m_awaited;
    std::vector<Child> m_left;

    StopReason m_stopReason = StopReason::None;
    std::optional<Clock::time_point> m_terminateTime;
    bool m_hasTerminatedChildren = false;
};

/// "a (pid 1), b (pid 2) and 7 more".
std::string listChildren(const std::vector<ProfiledProgram::Child>& children);

} // namespace wg
