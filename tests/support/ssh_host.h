#pragma once

#include "core/base/child_process.h"
#include "tests/support/harness.h"

namespace wg::test {

/// A real sshd on loopback, which the `ssh` on PATH knows as "box" while this lives.
class SshHost {
public:
    /// Why there can be none here, or nothing.
    static std::string obstacle();

    /// Logins there get `variables`, as NAME=VALUE.
    explicit SshHost(const std::vector<std::string>& variables = {});
    SshHost(const SshHost&) = delete;
    ~SshHost();

    /// Where Warpglass keeps its things on that side.
    [[nodiscard]] fs::path cache() const { return m_folder.path() / "cache/warpglass"; }
    /// Kills the latest ssh client.
    void dropLink() const;

private:
    TempFolder m_folder = TempFolder::inSystemTemp();
    std::string m_oldPath = std::getenv("PATH");
    std::optional<ChildProcess> m_server;
};

} // namespace wg::test
