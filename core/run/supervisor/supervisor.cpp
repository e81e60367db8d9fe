#include "core/run/supervisor/supervisor.h"

#include "core/base/error.h"
#include "core/base/piped_process.h"
#include "core/base/text.h"
#include "core/run/supervisor/process_tree.h"
#include "core/run/supervisor/signals.h"
#include "core/run/supervisor/spool_file_server.h"
#include "core/run/supervisor/supervisor_messages.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <span>

namespace fs = std::filesystem;

namespace wg::supervisor {
namespace {

/// Signals end the wait at once, except one that comes just before it.
constexpr int kLongestSleepMs = 50;

std::vector<std::string> readSetUp(int socket) {
    const auto readWhole = [socket](void* into, std::size_t bytes) {
        if (recv(socket, into, bytes, MSG_WAITALL) != static_cast<ssize_t>(bytes)) {
            throw Error("The program's start was interrupted.");
        }
    };
    std::size_t bytes = 0;
    readWhole(&bytes, sizeof(bytes));
    std::string fields(bytes, '\0');
    readWhole(fields.data(), bytes);
    return split(fields, '\0');
}

Command commandOf(const std::vector<std::string>& setUp, const std::vector<std::string>& arguments) {
    Command command{.executable = setUp.at(kExecutable),
                    .arguments = arguments,
                    .directory = setUp.at(kDirectory),
                    .outputFile = setUp.at(kOutputFile)};
    for (const std::string& assignment : std::span(setUp).subspan(kFirstVariable)) {
        if (const std::size_t equals = assignment.find('='); equals != std::string::npos) {
            command.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
        }
    }
    return command;
}

/// Whoever reads the program's output must see its end when the program closes it.
void letGoOfInheritedFiles(int launcherSocket, int serverSocket) {
    std::vector<int> inherited;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
        inherited.push_back(std::stoi(entry.path().filename()));
    }
    for (const int descriptor : inherited) {
        if (descriptor != launcherSocket && descriptor != serverSocket) {
            close(descriptor);
        }
    }
    fs::current_path("/", ignored);
}

/// The program has not had these, so the launcher should pass them on.
void forgetSignals() {
    while (takeSignal() != 0) {
    }
}

class Supervisor {
public:
    explicit Supervisor(int launcherSocket) : m_socket(launcherSocket) {}

    void start(const std::vector<std::string>& arguments) {
        const std::vector<std::string> setUp = readSetUp(m_socket);
        Command command = commandOf(setUp, arguments);
        if (!setUp[kSpoolFolder].empty()) {
            command.environment[spool::kSupervisorVariable] = m_files.emplace(setUp[kSpoolFolder]).address();
        }
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        std::signal(SIGCHLD, [](int) {});
        forgetSignals();
        m_program = ChildProcess(command).pid();
        letGoOfInheritedFiles(m_socket, serverSocket());
        report(Event::Started, m_program);
    }

    void run() {
        while (reap()) {
            std::array<pollfd, 2> sockets{{{m_hasLauncher ? m_socket : -1, POLLIN, 0}, {serverSocket(), POLLIN, 0}}};
            poll(sockets.data(), sockets.size(), kLongestSleepMs);
            const std::optional<std::string> questions = m_hasLauncher ? channel().read({}) : std::nullopt;
            m_hasLauncher = questions.has_value();
            leaveGroupWithProgram();
            reportSignals();
            for (std::size_t count = questions.value_or("").size(); count > 0; --count) {
                report(Event::CaughtUp);
            }
            if (m_files) {
                m_files->answerAll();
            }
        }
        reportSignals();
        report(Event::AllEnded);
    }

    void report(Event event, int number = 0, std::string_view text = {}) const {
        const Report message{event, number};
        std::ignore =
            channel().write(std::string(reinterpret_cast<const char*>(&message), sizeof(message)).append(text));
    }

private:
    [[nodiscard]] Channel channel() const { return {m_socket, m_socket}; }
    [[nodiscard]] int serverSocket() const { return m_files ? m_files->socket() : -1; }

    void reportSignals() const {
        while (const int number = takeSignal()) {
            const int sender = lastSenderOf(number);
            const bool isOwn =
                sender != 0 &&
                (sender == m_program || std::ranges::count(descendantsOf(getpid()), sender, &RunningProcess::pid) > 0);
            report(isOwn ? Event::SignalledByProgram : Event::Signalled, number);
        }
    }

    /// Once the program has left the launcher's group, a signal to that group must miss its witness too.
    void leaveGroupWithProgram() const {
        if (!m_hasProgramEnded && getpgrp() != getpid() && getpgid(m_program) != getpgrp()) {
            setpgid(0, 0);
            forgetSignals();
        }
    }

    /// False once no child is left.
    [[nodiscard]] bool reap() {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
            // A later orphan may get the same pid.
            if (ended == m_program && !m_hasProgramEnded) {
                m_hasProgramEnded = true;
                WIFSIGNALED(status) ? report(Event::Killed, WTERMSIG(status))
                                    : report(Event::Exited, WEXITSTATUS(status));
            }
        }
        return ended == 0 || errno != ECHILD;
    }

    int m_socket;
    bool m_hasLauncher = true;
    int m_program = 0;
    bool m_hasProgramEnded = false;
    std::optional<SpoolFileServer> m_files;
};

} // namespace

void supervise(int launcherSocket, const std::vector<std::string>& arguments) {
    catchSignalsForProgram();
    fcntl(launcherSocket, F_SETFD, FD_CLOEXEC);
    Supervisor supervisor(launcherSocket);
    try {
        supervisor.start(arguments);
    } catch (const std::exception& failure) {
        supervisor.report(Event::CannotStart, 0, failure.what());
        return;
    }
    supervisor.run();
}

} // namespace wg::supervisor
