#include "tests/support/ssh_host.h"

#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/base/tools.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <random>

namespace wg::test {
namespace {

fs::path serverProgram() {
    return fs::exists("/usr/sbin/sshd") ? "/usr/sbin/sshd"
                                        : fs::absolute(sourceFolder() / ".toolkit/sshd/usr/sbin/sshd");
}

} // namespace

std::string SshHost::obstacle() {
    if (!fs::exists(serverProgram()) || findCudaTool("ssh").empty() || !fs::exists(installation::collector())) {
        return "this needs sshd, ssh and the collector";
    }
    // Only as root does sshd separate its privileges, for which it needs these two.
    if (std::error_code ignored; geteuid() == 0) {
        fs::create_directory("/run/sshd", ignored);
        return getpwnam("sshd") == nullptr ? "as root, sshd needs its user" : "";
    }
    return {};
}

SshHost::SshHost(const std::vector<std::string>& variables) {
    const fs::path& folder = m_folder.path();
    runProgram({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"});
    std::random_device random;
    unsigned port = 0;
    for (int attempt = 0; attempt < 20 && (!m_server || m_server->poll()); ++attempt) {
        port = 20'000 + random() % 10'000;
        writeFile(folder / "server",
                  fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}/key\nAuthorizedKeysFile {0}/key.pub\n"
                              "StrictModes no\nPidFile none\nPasswordAuthentication no\n"
                              "SetEnv XDG_CACHE_HOME={0}/cache {2}\n",
                              folder.string(), port, fmt::join(variables, " ")));
        fs::remove(folder / "log");
        m_server.emplace(Command{serverProgram(),
                                 {serverProgram(), "-De", "-f", folder / "server"},
                                 environmentWith({}),
                                 {},
                                 folder / "log"});
        eventually([&] { return m_server->poll() || readFile(folder / "log").find("listening") != std::string::npos; });
    }
    EXPECT_FALSE(m_server->poll()) << readFile(folder / "log");
    // Every name leads to this server, so that no test can reach another.
    writeFile(folder / "client",
              fmt::format(
                  "Host locked\nUser nobody-of-that-name\nHost *\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}/key\n"
                  "IdentityAgent none\nBatchMode yes\nUserKnownHostsFile {0}/known\n"
                  "StrictHostKeyChecking accept-new\nLogLevel ERROR\n",
                  folder.string(), port));
    fs::create_directory(folder / "bin");
    writeFile(folder / "bin/ssh", fmt::format("#!/bin/sh\necho $$ >{0}/pid\nexec {1} -F {0}/client \"$@\"\n",
                                              folder.string(), findCudaTool("ssh").string()));
    fs::permissions(folder / "bin/ssh", fs::perms::owner_all);
    setenv("PATH", fmt::format("{}/bin:{}", folder.string(), m_oldPath).c_str(), 1);
}

SshHost::~SshHost() {
    setenv("PATH", m_oldPath.c_str(), 1);
    m_server->sendSignal(SIGTERM);
    m_server->wait();
}

void SshHost::dropLink() const {
    kill(std::stoi(readFile(m_folder.path() / "pid")), SIGKILL);
}

} // namespace wg::test
