#include "core/base/piped_process.h"

#include "core/base/error.h"
#include "core/base/file_tail.h"
#include "core/base/text.h"
#include "core/base/tools.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

using namespace std::chrono_literals;

namespace wg {

bool Channel::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        ssize_t sent = send(m_output, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        sent = sent < 0 && errno == ENOTSOCK ? ::write(m_output, bytes.data(), bytes.size()) : sent;
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
    return true;
}

std::optional<std::string> Channel::read(std::chrono::milliseconds patience) const {
    if (pollfd wanted{m_input, POLLIN, 0}; poll(&wanted, 1, static_cast<int>(patience.count())) <= 0) {
        return std::string();
    }
    std::array<char, 65536> bytes; // NOLINT(cppcoreguidelines-pro-type-member-init)
    const ssize_t count = ::read(m_input, bytes.data(), bytes.size());
    return count > 0 ? std::optional(std::string(bytes.data(), static_cast<std::size_t>(count))) : std::nullopt;
}

PipedProcess::PipedProcess(Command command) {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
        throw Error("Cannot start '{}': {}.", command.executable.string(), std::strerror(errno));
    }
    command.outputFile = m_folder.path() / "errors";
    command.channel = sockets[1];
    try {
        m_process.emplace(command);
    } catch (const Error&) {
        close(sockets[0]);
        close(sockets[1]);
        throw;
    }
    close(sockets[1]);
    m_socket = sockets[0];
}

PipedProcess::~PipedProcess() {
    shutdown(m_socket, SHUT_WR);
    try {
        awaitEnd();
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // It is gone already.
    }
    close(m_socket);
}

ExitStatus PipedProcess::awaitEnd() {
    for (const int signal : {SIGTERM, SIGKILL}) {
        for (const auto deadline = std::chrono::steady_clock::now() + 1500ms;
             !m_process->poll() && std::chrono::steady_clock::now() < deadline;) {
            // It may be waiting to write.
            if (!channel().read(2ms)) {
                std::this_thread::sleep_for(2ms);
            }
        }
        m_process->sendSignal(signal);
    }
    return m_process->wait();
}

std::string PipedProcess::lastWords() {
    constexpr std::size_t kMostBytes = 600;
    const ExitStatus status = awaitEnd();
    FileTail errors(m_folder.path() / "errors");
    errors.skipAllBut(kMostBytes);
    const std::string words(trimmed(replaced(replaced(errors.read(kMostBytes), "\r", ""), "\n", " ")));
    return status.signal != 0 || words.empty() ? describeEnd(status)
                                               : validUtf8(words.substr(0, words.find_last_not_of('.') + 1));
}

} // namespace wg
