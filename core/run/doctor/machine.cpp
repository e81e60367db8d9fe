#include "core/run/doctor/machine.h"

#include "core/base/error.h"
#include "core/run/launch/probe.h"
#include "core/run/launch/run_checks.h"

#include <chrono>
#include <fstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

/// Eight GPUs without persistence mode take a good part of this to start.
constexpr std::chrono::seconds kPatience{60};
constexpr std::string_view kProhibitedMode = "2";

Toolkit toolkitAt(std::string selector, const fs::path& root) {
    constexpr std::string_view kDefinition = "#define CUDART_VERSION";
    std::error_code ignored;
    Toolkit toolkit{std::move(selector), fs::weakly_canonical(root, ignored)};
    // Conda keeps the headers apart.
    for (const char* folder : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
        std::ifstream header(root / folder / "cuda_runtime_api.h");
        for (std::string line; !toolkit.version && std::getline(header, line);) {
            if (line.starts_with(kDefinition)) {
                toolkit.version = integerOf(line.substr(kDefinition.size()));
            }
        }
    }
    return toolkit;
}

std::vector<Toolkit> selectedToolkits(const RunSettings& run) {
    Environment environment = environmentWith(run.environment);
    std::vector<Toolkit> toolkits;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (!environment[variable].empty()) {
            toolkits.push_back(toolkitAt(variable, environment[variable]));
        }
    }
    try {
        toolkits.push_back(
            toolkitAt("PATH", fs::canonical(resolveExecutable({.executable = "nvcc", .environment = run.environment}))
                                  .parent_path()
                                  .parent_path()));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    }
    return toolkits;
}

ProbeAnswer askInTime(const RunSettings& run, const Progress& progress) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    try {
        return askProbe(run, {"machine"}, [&](Stage stage, double share) {
            progress(stage, share);
            if (std::chrono::steady_clock::now() > deadline) {
                throw Cancelled();
            }
        });
    } catch (const Cancelled&) {
        if (std::chrono::steady_clock::now() <= deadline) {
            throw;
        }
        return {{}, CuptiRefusal{0, fmt::format("the driver did not answer in {} s", kPatience.count())}};
    }
}

} // namespace

Machine surveyMachine(const RunSettings& run, const Progress& progress) {
    const ProbeAnswer answer = askInTime(run, progress);
    const auto only = [&](std::string_view tag) {
        const std::vector<std::vector<std::string>> lines = answer.tagged(tag, 1);
        return lines.empty() ? std::string() : lines.front().front();
    };
    Machine machine{unlessZero(integerOf(only("driver"))),
                    only("no-driver"),
                    {},
                    selectedToolkits(run),
                    only("cupti"),
                    only("no-cupti")};
    for (const std::vector<std::string>& gpu : answer.tagged("gpu", 8)) {
        machine.gpus.push_back({gpu[0], gpu[1], static_cast<int>(integerOf(gpu[2]) * 10 + integerOf(gpu[3])),
                                integerOf(gpu[4]), gpu[5] == "1", gpu[6] == "1", gpu[7] == kProhibitedMode});
    }
    if (answer.refusal) {
        machine.cuptiProblem = answer.refusal->text;
    }
    if (machine.gpus.empty() && machine.driverProblem.empty()) {
        machine.driverProblem = answer.refusal ? answer.refusal->text
                                               : "the driver sees no GPU. Check 'nvidia-smi' and CUDA_VISIBLE_DEVICES";
    }
    return machine;
}

} // namespace wg
