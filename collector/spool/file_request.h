#pragma once

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdint>
#include <string_view>

// A process that may not enter the spool folder, as after it has dropped its privileges, asks the supervisor to open
// its files. It sends a datagram, and the answer is an errno with the descriptor attached.
namespace wg::spool {

/// The socket's name, a colon, and the key. Every user can see the name, and only the program knows the key.
inline constexpr const char* kSupervisorVariable = "WARPGLASS_SUPERVISOR";

enum class FileAccess : std::uint32_t { ReadControl, CreateSpool, ExtendSpool };

struct FileRequest {
    std::array<char, 64> key{};
    std::array<char, 256> name{};
    FileAccess access{};
};

/// In the abstract namespace, where no permissions apply.
inline sockaddr_un supervisorAddress(std::string_view socketName) {
    sockaddr_un address{AF_UNIX};
    socketName.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
    return address;
}

/// The answer, laid out for sendmsg and recvmsg.
struct FileAnswer {
    int error = 0;
    iovec data{&error, sizeof(error)};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> attachment{};
    msghdr message{
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = attachment.data(), .msg_controllen = attachment.size()};

    FileAnswer() = default;
    FileAnswer(const FileAnswer&) = delete;
};

constexpr int openFlagsOf(FileAccess access) {
    switch (access) {
    case FileAccess::CreateSpool: return O_CLOEXEC | O_RDWR | O_CREAT | O_EXCL;
    case FileAccess::ExtendSpool: return O_CLOEXEC | O_RDWR;
    case FileAccess::ReadControl: break;
    }
    return O_CLOEXEC | O_RDONLY;
}

} // namespace wg::spool
