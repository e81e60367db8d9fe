#include "collector/inject/spool_folder.h"

#include "collector/common/environment.h"
#include "collector/spool/format.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace wg::collector {
namespace {

constexpr timeval kPatience{5, 0};

/// Repeats a call that one of the program's signals has interrupted.
template <typename Call>
bool succeeds(Call call) {
    while (call() < 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

} // namespace

SpoolFolder::SpoolFolder() {
    // Remembered, since a child may clear its environment as it drops its privileges.
    static const auto* const path = new std::string(variable(spool::kFolderVariable));
    static const auto* const supervisor = new std::string(variable(spool::kSupervisorVariable));
    m_path = *path;
    m_supervisor = *supervisor;
}

int SpoolFolder::open(const std::string& name, spool::FileAccess access) const {
    const std::string path = std::string(m_path) + '/' + name;
    int file = ::open(path.c_str(), spool::openFlagsOf(access), 0644);
    if (const int error = errno; file < 0 && !m_supervisor.empty()) {
        file = askSupervisor(name, access);
        errno = error;
    }
    return file;
}

int SpoolFolder::askSupervisor(const std::string& name, spool::FileAccess access) const {
    const int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (link < 0) {
        return -1;
    }
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof(kPatience));
    setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof(kPatience));
    const std::size_t colon = m_supervisor.find(':');
    const sockaddr_un supervisor = spool::supervisorAddress(m_supervisor.substr(0, colon));
    spool::FileRequest request{.access = access};
    m_supervisor.substr(colon + 1).copy(request.key.data(), request.key.size() - 1);
    name.copy(request.name.data(), request.name.size() - 1);

    // Binding to no name makes the kernel choose one, to which the answer can be sent.
    const sockaddr unnamed{AF_UNIX};
    spool::FileAnswer answer;
    const bool isAnswered = bind(link, &unnamed, sizeof(unnamed.sa_family)) == 0 &&
                            connect(link, reinterpret_cast<const sockaddr*>(&supervisor), sizeof(supervisor)) == 0 &&
                            succeeds([&] { return send(link, &request, sizeof(request), MSG_NOSIGNAL); }) &&
                            succeeds([&] { return recvmsg(link, &answer.message, MSG_CMSG_CLOEXEC); });
    close(link);
    int file = -1;
    if (const cmsghdr* attached = isAnswered ? CMSG_FIRSTHDR(&answer.message) : nullptr) {
        std::memcpy(&file, CMSG_DATA(attached), sizeof(file));
    }
    return file;
}

} // namespace wg::collector
