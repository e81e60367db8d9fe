#include "core/run/launch/supervised_program.h"

#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/base/piped_process.h"
#include "core/base/tools.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg {
namespace {

/// The supervisor answers at once, unless somebody has stopped it.
constexpr auto kLongestCatchUp = 2s;

std::string setUpOf(const Command& command, const fs::path& spoolFolder) {
    std::array<std::string, supervisor::kFirstVariable> paths;
    paths[supervisor::kExecutable] = command.executable;
    paths[supervisor::kDirectory] = command.directory;
    paths[supervisor::kOutputFile] = command.outputFile;
    paths[supervisor::kSpoolFolder] = spoolFolder;
    std::string fields;
    for (const std::string& path : paths) {
        fields.append(path).push_back('\0');
    }
    for (const auto& [name, value] : command.environment) {
        fields.append(name).append("=").append(value).push_back('\0');
    }
    const std::size_t bytes = fields.size();
    return std::string(reinterpret_cast<const char*>(&bytes), sizeof(bytes)) + fields;
}

/// `pkill warpglass` must not find it, and `pkill -f train.py` must find it along with the launcher and the program:
/// a signal that reaches both it and the launcher is taken to have reached the program.
Command supervisorCommand(const Command& program, int socket) {
    Command command{.executable = installation::supervisor(),
                    .arguments = {installation::supervisor().filename(), std::to_string(socket)},
                    .environment = environmentWith({}),
                    .inheritedDescriptor = socket};
    command.arguments.insert(command.arguments.end(), program.arguments.begin(), program.arguments.end());
    return command;
}

} // namespace

SupervisedProgram::SupervisedProgram(const Command& command, const fs::path& spoolFolder) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
        throw Error("Cannot start '{}': {}.", command.executable.string(), std::strerror(errno));
    }
    m_socket = sockets[0];
    try {
        m_supervisor.emplace(supervisorCommand(command, sockets[1]));
        close(std::exchange(sockets[1], -1));
        std::ignore = Channel(m_socket, m_socket).write(setUpOf(command, spoolFolder));
        while (m_pid == 0 && m_hasProcesses) {
            receive(1s);
        }
        if (m_hasFailedToStart) {
            throw Error("{}", m_unread);
        }
        if (m_pid == 0) {
            throw Error("Cannot start '{}', because {} failed: {}.", command.executable.string(),
                        installation::supervisor().filename().string(), describeEnd(*m_status));
        }
    } catch (const Error&) {
        for (const int socket : sockets) {
            close(socket);
        }
        throw;
    }
}

SupervisedProgram::~SupervisedProgram() {
    close(m_socket);
}

void SupervisedProgram::poll() {
    receive(0ms);
}

void SupervisedProgram::catchUp() {
    m_openQuestions += m_hasProcesses && Channel(m_socket, m_socket).write("?") ? 1 : 0;
    const auto deadline = std::chrono::steady_clock::now() + kLongestCatchUp;
    while (m_openQuestions > 0 && m_hasProcesses && std::chrono::steady_clock::now() < deadline) {
        receive(10ms);
    }
}

void SupervisedProgram::receive(std::chrono::milliseconds patience) {
    if (!m_hasProcesses) {
        return;
    }
    const std::optional<std::string> bytes = Channel(m_socket, m_socket).read(patience);
    m_unread += bytes.value_or("");
    while (m_unread.size() >= sizeof(supervisor::Report) && !m_hasFailedToStart) {
        supervisor::Report report;
        std::memcpy(static_cast<void*>(&report), m_unread.data(), sizeof(report));
        m_unread.erase(0, sizeof(report));
        take(report);
    }
    if (!bytes || !m_hasProcesses) {
        m_isLost = std::exchange(m_hasProcesses, false);
        m_status = m_status.value_or(m_supervisor->wait());
    }
}

void SupervisedProgram::take(const supervisor::Report& report) {
    using supervisor::Event;
    switch (report.event) {
    case Event::Started: m_pid = report.number; break;
    case Event::CannotStart: m_hasFailedToStart = true; break;
    case Event::Exited: m_status = {.code = report.number}; break;
    case Event::Killed: m_status = {.signal = report.number}; break;
    case Event::Signalled: m_witnessed.push_back({.number = report.number}); break;
    case Event::SignalledByProgram: m_witnessed.push_back({.number = report.number, .isFromProgram = true}); break;
    case Event::CaughtUp: --m_openQuestions; break;
    case Event::AllEnded: m_hasProcesses = false; break;
    }
}

std::vector<RunningProcess> SupervisedProgram::processes() const {
    return m_hasProcesses ? descendantsOf(m_supervisor->pid()) : std::vector<RunningProcess>();
}

std::vector<RunningProcess> SupervisedProgram::topProcesses() const {
    std::vector<RunningProcess> all = processes();
    std::erase_if(all, [this](const RunningProcess& process) { return process.parent != m_supervisor->pid(); });
    return all;
}

} // namespace wg
