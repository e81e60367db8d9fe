#pragma once

#include "core/launch/child_process.h"
#include "core/model/entities.h"

#include <chrono>
#include <functional>
#include <stop_token>

namespace wg {

/// The user's program, with the collector injected and writing into `spoolFolder`. Without a `consoleFile` it shares
/// our terminal.
Command profiledCommand(const RunSettings& run, const std::filesystem::path& spoolFolder,
                        const std::filesystem::path& consoleFile);

enum class StopReason : std::uint8_t { None, User, Timeout };

/// Watches over a running program: passes signals on to it, and stops it when asked or when its time is up.
class ProfiledProgram {
public:
    /// Throws `Error` if it cannot start. A timeout of 0 is none.
    ProfiledProgram(const Command& command, double timeoutSeconds)
        : m_process(command), m_timeoutSeconds(timeoutSeconds) {}

    [[nodiscard]] int pid() const { return m_process.pid(); }
    /// Waits a moment for it to end. Before stopping it, `requestFlush` is called until it gives true.
    bool isRunning(
        const std::stop_token& stop, const std::function<bool()>& requestFlush = [] { return true; });
    /// The same with no wait.
    bool attend(
        const std::stop_token& stop, const std::function<bool()>& requestFlush = [] { return true; });
    ExitStatus wait() { return m_process.wait(); }
    /// Sends it a signal that the user gave.
    void interrupt(int signal) {
        m_wasSignalled = true;
        m_process.sendSignal(signal);
    }

    [[nodiscard]] StopReason stopReason() const { return m_stopReason; }
    /// Whether the user wanted it to end, by Stop or by a signal. It should then not be run again.
    [[nodiscard]] bool wasInterrupted() const { return m_wasSignalled || m_stopReason == StopReason::User; }

private:
    using Clock = std::chrono::steady_clock;

    ChildProcess m_process;
    double m_timeoutSeconds;
    Clock::time_point m_startTime = Clock::now();
    bool m_wasSignalled = false;
    StopReason m_stopReason = StopReason::None;
    Clock::time_point m_stopTime;
    std::optional<Clock::time_point> m_terminateTime;
};

} // namespace wg
