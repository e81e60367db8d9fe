#include "core/run/remote/connection.h"

#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/base/tools.h"
#include "core/run/launch/run_checks.h"
#include "core/run/supervisor/signals.h"

#include <fmt/format.h>
#include <zlib.h>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace wg::remote {
namespace {

constexpr std::array kKitFiles{"bin/warpglass",
                               "lib/warpglass/libwarpglass-collector.so",
                               "lib/warpglass/libwarpglass-timers.so",
                               "lib/warpglass/libwarpglass-mpi.so",
                               "lib/warpglass/warpglass-probe",
                               "lib/warpglass/wg-supervisor",
                               "lib/warpglass/python/sitecustomize.py",
                               "lib/warpglass/python/_warpglass_pytorch.py"};
constexpr std::string_view kKitWanted = "warpglass-wants-kit\n";

// The login shell may be any, so this is one line with no single quote and no exclamation mark, and holds nothing that
// the user typed. The kit appears whole or not at all, as several runs may bring it at once.
constexpr std::string_view kScript =
    R"(sh -c 'k="${{XDG_CACHE_HOME:-$HOME/.cache}}/warpglass/kit-{}"; if [ -d "$k" ]; then :; else t="$k.$$"; )"
    R"(mkdir -p "$t" && echo warpglass-wants-kit && read n && head -c "$n" | tar -xzf - -C "$t" || )"
    R"({{ rm -rf "$t"; exit 1; }}; mv -T "$t" "$k" 2>/dev/null || rm -rf "$t"; fi; exec "$k/bin/warpglass" serve')";

std::string contentOf(const fs::path& file) {
    return readHead(file, fs::file_size(file));
}

std::string kitVersion() {
    uLong sum = 0;
    for (const char* name : kKitFiles) {
        if (!fs::exists(installation::kit() / name) && fs::exists(installation::collector())) {
            throw Error("The kit lacks {}. In a checkout, make it again with ./dev kit.", name);
        }
        if (!fs::exists(installation::kit() / name)) {
            throw Error("This Warpglass was built without the CUDA Toolkit, so it has no collector to take to another "
                        "machine. Install CUDA 12 or 13 and build it again.");
        }
        const std::string bytes = contentOf(installation::kit() / name);
        sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    }
    return fmt::format("{}-{:08x}", WARPGLASS_VERSION, sum);
}

Command sshCommand(const std::string& host, bool usesTerminal) {
    if (const std::optional<std::string> problem = checkHost(host)) {
        throw Error("{}", *problem);
    }
    const fs::path ssh = findCudaTool("ssh");
    if (ssh.empty()) {
        throw Error("'ssh' was not found on PATH. Install openssh-client.");
    }
    // Ctrl+C and a scheduler's signals are for the program, and must not cut the link.
    const std::string script = fmt::format(R"(trap "" {}; exec "$@")", fmt::join(signalsForProgram(), " "));
    return {.executable = "/bin/sh",
            .arguments = {"sh", "-c", script, "sh", ssh, "-T", "-o", "RemoteCommand=none", "-o",
                          "ClearAllForwardings=yes", "-o", "ServerAliveInterval=15", "--", host,
                          fmt::format(fmt::runtime(kScript), kitVersion())},
            .environment = environmentWith({}),
            .keepsTerminal = usesTerminal};
}

} // namespace

Connection::Connection(std::string host, bool usesTerminal, const Progress& progress)
    : m_host(std::move(host)), m_ssh(sshCommand(m_host, usesTerminal)) {
    // Login scripts may print anything before it. The server says no more until it is spoken to.
    for (std::string heard; !heard.ends_with(kGreeting); progress(Stage::Connecting, 0)) {
        const std::optional<std::string> more = m_ssh.channel().read(20ms);
        if (!more) {
            const std::string reason = m_ssh.lastWords();
            const bool lacksLibraries =
                reason.find("shared libraries") != std::string::npos || reason.find("GLIBC") != std::string::npos;
            throw Error("Cannot start Warpglass on '{}': {}.{}", m_host, reason,
                        lacksLibraries ? " Run './dev kit' here once, to build a copy that needs no libraries." : "");
        }
        heard = heard.substr(std::max<std::size_t>(heard.size(), 100) - 100) + *more;
        if (heard.ends_with(kKitWanted)) {
            heard.clear();
            sendKit(progress);
        } else if (heard.ends_with('\n') && !heard.ends_with(kGreeting) &&
                   heard.find(kGreeting.substr(0, kGreeting.rfind('-'))) != std::string::npos) {
            throw Error("The kit in '{}' is of another version of Warpglass. Run './dev kit' again.",
                        installation::kit().string());
        }
    }
}

void Connection::sendKit(const Progress& progress) {
    constexpr std::size_t kBytesPerStep = 65536;
    const TempFolder scratch = TempFolder::inSystemTemp();
    std::vector<std::string> words{"-czhf", "kit.tar.gz", "-C", installation::kit()};
    words.insert(words.end(), kKitFiles.begin(), kKitFiles.end());
    const auto whilePacking = [&](Stage, double) { progress(Stage::Connecting, 0); };
    if (runTool("/bin/tar", words, {}, scratch.path() / "log", whilePacking).asShellStatus() != 0) {
        throw Error("Cannot pack the kit: {}", readHead(scratch.path() / "log", 300));
    }
    const std::string packed = contentOf(scratch.path() / "kit.tar.gz");
    const std::string bytes = fmt::format("{}\n", packed.size()) + packed;
    for (std::size_t at = 0; at < bytes.size() && m_ssh.channel().write(bytes.substr(at, kBytesPerStep));
         at += kBytesPerStep) {
        progress(Stage::Connecting, static_cast<double>(at) / static_cast<double>(bytes.size()));
    }
}

Message Connection::await(const Progress& progress) {
    for (; !m_link.isBroken(); progress(Stage::Connecting, 1)) {
        if (std::optional<Message> message = m_link.receive(20ms); message && message->kind == Kind::Failure) {
            throw Error("On {}: {}", m_host, message->bytes);
        } else if (message) { // NOLINT(readability-else-after-return)
            return std::move(*message);
        }
    }
    throw Error("{}", describeLoss());
}

std::string Connection::describeLoss() {
    return fmt::format("The link to '{}' was lost: {}.", m_host, m_ssh.lastWords());
}

} // namespace wg::remote
