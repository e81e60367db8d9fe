#include "core/run/supervisor/process_tree.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

/// Empty if the process has gone meanwhile.
std::string readEntry(std::string_view pid, std::string_view name) {
    std::ostringstream text;
    text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
    return text.str();
}

std::optional<RunningProcess> readProcess(const std::string& pid) {
    constexpr int kFieldsBeforeThreads = 14;
    const std::string status = readEntry(pid, "stat");
    // The name before these fields may hold spaces and parentheses.
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    RunningProcess process{.pid = std::stoi(pid)};
    char state = 0;
    fields >> state >> process.parent >> process.group;
    std::string skipped;
    for (int field = 0; field < kFieldsBeforeThreads; ++field) {
        fields >> skipped;
    }
    int threads = 0;
    // One whose first thread has ended counts as a zombie, though others run.
    return fields >> threads && (state != 'Z' || threads > 1) ? std::optional(process) : std::nullopt;
}

} // namespace

std::vector<RunningProcess> descendantsOf(int ancestor) {
    std::multimap<int, RunningProcess> byParent;
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc", ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
        const std::string name = entry->path().filename();
        if (name.find_first_not_of("0123456789") == std::string::npos) {
            if (const std::optional<RunningProcess> process = readProcess(name)) {
                byParent.emplace(process->parent, *process);
            }
        }
    }
    std::vector<RunningProcess> found;
    const auto takeChildrenOf = [&](int parent) {
        while (const auto child = byParent.extract(parent)) {
            found.push_back(child.mapped());
        }
    };
    takeChildrenOf(ancestor);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile.
    for (std::size_t next = 0; next < found.size(); ++next) {
        takeChildrenOf(found[next].pid);
    }
    return found;
}

std::string describeProcess(int pid, const spool::SecretMask& mask) {
    std::vector<std::string> words = split(readEntry(std::to_string(pid), "cmdline"), '\0');
    std::erase(words, "");
    if (words.empty()) {
        return fmt::format("pid {}", pid);
    }
    words.front() = fs::path(words.front()).filename();
    return fmt::format("{:.80} (pid {})", printable(shellWords(mask.maskWords(words))), pid);
}

bool runsAsRoot(int pid) {
    const std::string status = readEntry(std::to_string(pid), "status");
    std::istringstream users(status.substr(std::min(status.find("\nUid:"), status.size())));
    std::string label;
    unsigned real = 0;
    unsigned effective = 0;
    return users >> label >> real >> effective && effective == 0;
}

std::string memoryMapOf(int pid) {
    return readEntry(std::to_string(pid), "maps");
}

} // namespace wg
