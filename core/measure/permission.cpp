#include "core/measure/permission.h"

#include "core/launch/installation.h"
#include "core/launch/run_checks.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <fstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

constexpr std::string_view kOption = "NVreg_RestrictProfilingToAdminUsers=0";

bool hasLineWith(const fs::path& file, std::string_view text) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        if (containsIgnoringCase(line.substr(0, line.find('#')), text)) {
            return true;
        }
    }
    return false;
}

std::string lastingFix(const fs::path& root) {
    std::error_code ignored;
    const std::string rebuild =
        fs::exists(root / "usr/sbin/update-initramfs", ignored) ? "sudo update-initramfs -u -k all"
        : fs::exists(root / "usr/bin/dracut", ignored)          ? "sudo dracut --force --regenerate-all"
        : fs::exists(root / "usr/bin/mkinitcpio", ignored)      ? "sudo mkinitcpio -P"
                                                                : "update-initramfs -u, or dracut -f";
    for (const fs::directory_entry& file : fs::directory_iterator(root / "etc/modprobe.d", ignored)) {
        if (file.path().extension() == ".conf" && hasLineWith(file.path(), kOption)) {
            return fmt::format("/etc/modprobe.d/{} has {}, but it is not in force yet: rebuild the initramfs ({}) and "
                               "reboot",
                               file.path().filename().string(), kOption, rebuild);
        }
    }
    return fmt::format("put 'options nvidia {}' in /etc/modprobe.d/nvidia-profiling.conf, rebuild the initramfs ({}) "
                       "and reboot",
                       kOption, rebuild);
}

} // namespace

std::string sudoCommand(const RunSettings& run, const MetricRequest& request) {
    std::vector<std::string> words{"sudo", installation::commandLine(), "record", "-C", run.directory};
    const auto add = [&](const char* option, const std::string& value) {
        if (!value.empty() && value != "0") {
            words.insert(words.end(), {option, value});
        }
    };
    add("--cupti", run.cuptiPath.empty() ? "" : fs::absolute(run.cuptiPath).string());
    for (const std::string& variable : run.environment) {
        add("--env", variable);
    }
    add("--profile-from-start", run.profileFromStart ? "" : "off");
    add("--capture-range", run.captureRange);
    add("--timeout", fmt::format("{}", run.timeoutSeconds));
    add("--metrics", fmt::format("{}", fmt::join(request.metrics, ",")));
    add("--kernels", request.kernels);
    add("--launch-skip", std::to_string(request.launchSkip));
    add("--launch-count", std::to_string(request.launchCount));
    if (request.samplesPcs) {
        words.emplace_back("--pc-sampling");
    }
    words.insert(words.end(), {"--", resolveExecutable(run).lexically_normal()});
    words.insert(words.end(), run.arguments.begin(), run.arguments.end());
    return shellWords(words);
}

std::optional<bool> mayReadCounters(const fs::path& root) {
    // CAP_SYS_ADMIN and CAP_PERFMON.
    constexpr std::uint64_t kEnough = std::uint64_t{1} << 21U | std::uint64_t{1} << 38U;
    const fs::path parameters = root / "proc/driver/nvidia/params";
    if (!hasLineWith(parameters, "RmProfilingAdminOnly: 1")) {
        return hasLineWith(parameters, "RmProfilingAdminOnly: 0") ? std::optional(true) : std::nullopt;
    }
    std::ifstream status(root / "proc/self/status");
    std::string word;
    while (status >> word && word != "CapEff:") {
    }
    std::uint64_t capabilities = 0;
    status >> std::hex >> capabilities;
    return (capabilities & kEnough) != 0;
}

std::string permissionFix(const std::string& sudoLine, const fs::path& root) {
    std::error_code ignored;
    if (hasLineWith(root / "proc/sys/kernel/osrelease", "microsoft")) {
        return "Under WSL, Windows decides: in the NVIDIA Control Panel, enable Developer Settings and let all users "
               "have the GPU performance counters, then run 'wsl --shutdown'.";
    }
    if (fs::exists(root / ".dockerenv", ignored) || fs::exists(root / "run/.containerenv", ignored) ||
        fs::exists(root / "var/run/secrets/kubernetes.io", ignored)) {
        return fmt::format(
            "This is a container: start it with --cap-add=SYS_ADMIN and run as root in it ({}). Or, on its host, put "
            "'options nvidia {}' in /etc/modprobe.d/nvidia-profiling.conf, rebuild the initramfs and reboot.",
            sudoLine, kOption);
    }
    return fmt::format("To allow them for good, {}. For one run: {}", lastingFix(root), sudoLine);
}

std::string permissionAdvice(const std::string& sudoLine, const fs::path& root) {
    return "The driver lets only administrators read GPU counters (ERR_NVGPUCTRPERM). The timeline and theoretical "
           "occupancy need none, and were kept. " +
           permissionFix(sudoLine, root);
}

} // namespace wg
