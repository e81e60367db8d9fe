#pragma once

#include "core/base/child_process.h"
#include "core/run/supervisor/process_tree.h"
#include "core/run/supervisor/supervisor_messages.h"

#include <chrono>
#include <utility>

namespace wg {

struct WitnessedSignal {
    int number = 0;
    bool isFromProgram = false;
};

/// A program that runs under a supervisor; see supervisor.h. Both live on if this object does not.
class SupervisedProgram {
public:
    /// Throws `Error` if it cannot start. With no `spoolFolder` the supervisor opens no files.
    SupervisedProgram(const Command& command, const std::filesystem::path& spoolFolder);
    SupervisedProgram(const SupervisedProgram&) = delete;
    ~SupervisedProgram();

    /// Takes in the supervisor's news. What follows is as of the last call.
    void poll();
    /// The same, but waits until every signal that the supervisor has had so far is known.
    void catchUp();

    [[nodiscard]] int pid() const { return m_pid; }
    [[nodiscard]] int supervisorPid() const { return m_supervisor->pid(); }
    /// Empty while the program itself runs.
    [[nodiscard]] const std::optional<ExitStatus>& status() const { return m_status; }
    /// Whether the program or any descendant runs.
    [[nodiscard]] bool hasProcesses() const { return m_hasProcesses; }
    /// Whether the supervisor was killed. Then `status` may be its own.
    [[nodiscard]] bool isLost() const { return m_isLost; }
    /// The signals that the supervisor has had since the last call.
    std::vector<WitnessedSignal> takeWitnessedSignals() { return std::exchange(m_witnessed, {}); }

    /// The program and its descendants, as of now.
    [[nodiscard]] std::vector<RunningProcess> processes() const;
    /// Those of them that have no parent among the others.
    [[nodiscard]] std::vector<RunningProcess> topProcesses() const;

private:
    void receive(std::chrono::milliseconds patience);
    void take(const supervisor::Report& report);

    int m_socket = -1;
    std::optional<ChildProcess> m_supervisor;
    std::string m_unread;
    int m_pid = 0;
    std::optional<ExitStatus> m_status;
    bool m_hasProcesses = true;
    bool m_hasFailedToStart = false;
    bool m_isLost = false;
    int m_openQuestions = 0;
    std::vector<WitnessedSignal> m_witnessed;
};

} // namespace wg
