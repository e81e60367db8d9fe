#include "core/base/child_process.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace wg {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

[[noreturn]] void throwCannotStart(const std::filesystem::path& executable, int error) {
    std::error_code ignored;
    std::string reason = std::strerror(error);
    if (error == ENOEXEC) {
        reason = "it is not a program for this machine, nor a script that begins with #!";
    } else if (error == ENOENT && std::filesystem::exists(executable, ignored)) {
        reason = "the interpreter or loader that it names does not exist";
    }
    throw Error("Cannot start '{}': {}.", executable.string(), reason);
}

} // namespace

Environment environmentWith(const std::vector<std::string>& assignments) {
    Environment environment;
    const auto assign = [&](std::string_view entry) {
        if (const std::size_t equals = entry.find('='); equals != std::string_view::npos) {
            environment[std::string(entry.substr(0, equals))] = entry.substr(equals + 1);
        }
    };
    for (char** entry = environ; *entry != nullptr; ++entry) {
        assign(*entry);
    }
    for (const std::string& entry : assignments) {
        assign(entry);
    }
    return environment;
}

std::string signalName(int signal) {
    const char* name = sigabbrev_np(signal);
    return name == nullptr ? fmt::format("signal {}", signal) : fmt::format("SIG{}", name);
}

ChildProcess::ChildProcess(const Command& command)
    : m_hasOwnSession(!command.outputFile.empty() && !command.keepsTerminal) {
    // If our parent left SIGCHLD ignored, the kernel would discard the exit status.
    if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) {
        std::signal(SIGCHLD, SIG_DFL);
    }
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> variables;
    for (const auto& [name, value] : command.environment) {
        variables.push_back(fmt::format("{}={}", name, value));
    }
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (!command.outputFile.empty()) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command.outputFile.c_str(),
                                         O_WRONLY | O_CREAT | O_APPEND, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    if (command.channel >= 0) {
        posix_spawn_file_actions_adddup2(&actions, command.channel, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, command.channel, STDOUT_FILENO);
    }
    if (command.inheritedDescriptor >= 0) {
        posix_spawn_file_actions_adddup2(&actions, command.inheritedDescriptor, command.inheritedDescriptor);
    }
    if (m_hasOwnSession) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    }
    if (!command.directory.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
    }
    const int error = posix_spawn(&m_pid, command.executable.c_str(), &actions, &attributes,
                                  pointersTo(arguments).data(), pointersTo(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throwCannotStart(command.executable, error);
    }
}

void ChildProcess::reap(int options) {
    int status = 0;
    const pid_t ended = m_status ? 0 : waitpid(m_pid, &status, options);
    if (ended == m_pid) {
        m_status = WIFSIGNALED(status) ? ExitStatus{0, WTERMSIG(status)} : ExitStatus{WEXITSTATUS(status), 0};
    } else if (ended < 0 && errno != EINTR) {
        throw Error("Lost track of the program: {}.", std::strerror(errno));
    }
}

std::optional<ExitStatus> ChildProcess::poll() {
    reap(WNOHANG);
    return m_status;
}

ExitStatus ChildProcess::wait() {
    while (!m_status) {
        reap(0);
    }
    return *m_status;
}

bool ChildProcess::hasSurvivors() const {
    return m_status && m_hasOwnSession && kill(-m_pid, 0) == 0;
}

void ChildProcess::sendSignal(int signal) const {
    if (!m_status || hasSurvivors()) {
        kill(m_hasOwnSession ? -m_pid : m_pid, signal);
    }
}

void replaceProcess(const std::filesystem::path& executable, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), executable);
    execv(executable.c_str(), pointersTo(arguments).data());
    throwCannotStart(executable, errno);
}

} // namespace wg
