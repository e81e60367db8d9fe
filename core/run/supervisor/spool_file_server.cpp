#include "core/run/supervisor/spool_file_server.h"

#include "collector/spool/control.h"
#include "collector/spool/format.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <utility>

namespace wg {
namespace {

std::string randomWord() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

} // namespace

SpoolFileServer::SpoolFileServer(std::filesystem::path spoolFolder)
    : m_folder(std::move(spoolFolder)), m_name("warpglass-" + randomWord()), m_key(randomWord()),
      m_socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    const sockaddr_un address = spool::supervisorAddress(m_name);
    if (m_socket >= 0 && bind(m_socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
        close(std::exchange(m_socket, -1));
    }
}

SpoolFileServer::~SpoolFileServer() {
    if (m_socket >= 0) {
        close(m_socket);
    }
}

int SpoolFileServer::open(spool::FileRequest request) const {
    request.key.back() = '\0';
    request.name.back() = '\0';
    const std::string_view name = request.name.data();
    const bool isSpool = name.ends_with(spool::kExtension) && name.find('/') == std::string_view::npos;
    const bool isAllowed = request.access == spool::FileAccess::ReadControl ? name == spool::kControlFileName : isSpool;
    if (request.key.data() != m_key || !isAllowed) {
        errno = EACCES;
        return -1;
    }
    return ::open((m_folder / name).c_str(), spool::openFlagsOf(request.access) | O_NOFOLLOW, 0644);
}

void SpoolFileServer::answerAll() const {
    for (;;) {
        spool::FileRequest request;
        sockaddr_un sender{};
        socklen_t senderBytes = sizeof(sender);
        if (recvfrom(m_socket, &request, sizeof(request), 0, reinterpret_cast<sockaddr*>(&sender), &senderBytes) < 0) {
            return;
        }
        const int file = open(request);
        spool::FileAnswer answer;
        answer.error = file < 0 ? errno : 0;
        answer.message.msg_name = &sender;
        answer.message.msg_namelen = senderBytes;
        if (file >= 0) {
            cmsghdr* attached = CMSG_FIRSTHDR(&answer.message);
            attached->cmsg_len = CMSG_LEN(sizeof(file));
            attached->cmsg_level = SOL_SOCKET;
            attached->cmsg_type = SCM_RIGHTS;
            std::memcpy(CMSG_DATA(attached), &file, sizeof(file));
        } else {
            answer.message.msg_controllen = 0;
        }
        sendmsg(m_socket, &answer.message, MSG_NOSIGNAL);
        if (file >= 0) {
            close(file);
        }
    }
}

} // namespace wg
