#pragma once

#include "collector/spool/file_request.h"

#include <filesystem>

namespace wg {

/// The supervisor's side of collector/spool/file_request.h.
class SpoolFileServer {
public:
    explicit SpoolFileServer(std::filesystem::path spoolFolder);
    SpoolFileServer(const SpoolFileServer&) = delete;
    ~SpoolFileServer();

    /// For `spool::kSupervisorVariable`. Empty where no such socket may be made.
    [[nodiscard]] std::string address() const { return m_socket < 0 ? "" : m_name + ':' + m_key; }
    [[nodiscard]] int socket() const { return m_socket; }
    /// It never waits.
    void answerAll() const;

private:
    /// A descriptor, or -1 with errno set.
    [[nodiscard]] int open(spool::FileRequest request) const;

    std::filesystem::path m_folder;
    std::string m_name;
    std::string m_key;
    int m_socket;
};

} // namespace wg
