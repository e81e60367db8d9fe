#include "core/run/doctor/checks.h"

#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/run/counters/permission.h"
#include "core/run/doctor/device_code.h"
#include "core/run/launch/run_checks.h"
#include "core/run/sample/method.h"

#include <fmt/format.h>

namespace fs = std::filesystem;

namespace wg {
namespace {

using Result = Check::Result;

constexpr int kOldestCountedCapability = 75;
constexpr std::int64_t kOldestDriver = 12000;

std::string cudaName(std::int64_t version) {
    return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

Check checkDriver(const Machine& machine) {
    if (!machine.driverProblem.empty()) {
        return {"driver", Result::Problem, "CUDA cannot start here, so only NVTX can be recorded. Files still open",
                capitalised(machine.driverProblem)};
    }
    const std::int64_t version = machine.driverCudaVersion.value_or(0);
    const std::string finding = "The driver supports up to " + cudaName(version);
    return version < kOldestDriver
               ? Check{"driver", Result::Problem, finding + ", and recording needs 12", "Install driver 525 or newer"}
               : Check{"driver", Result::Ok, finding};
}

void checkGpus(std::vector<Check>& checks, const Machine& machine) {
    for (int number = 0; const Gpu& gpu : machine.gpus) {
        checks.push_back({"gpu", Result::Ok,
                          fmt::format("GPU {}: {}, compute capability {}.{}, {}{}", number, gpu.name,
                                      gpu.capability / 10, gpu.capability % 10, formatBytes(gpu.memoryBytes),
                                      gpu.drivesDisplay ? "; it drives a display" : "")});
        if (gpu.forbidsCompute) {
            checks.push_back({"compute_mode", Result::Problem,
                              fmt::format("GPU {} is set to refuse all CUDA programs", number),
                              fmt::format("sudo nvidia-smi -i {} -c DEFAULT", gpu.uuid)});
        }
        if (gpu.hasWatchdog) {
            checks.push_back(
                {"watchdog", Result::Warning,
                 fmt::format("GPU {} has a watchdog, which kills a kernel that runs for more than a few seconds",
                             number),
                 "Use a GPU with no display, or put Option \"Interactive\" \"0\" in the Device section of xorg.conf"});
        }
        if (gpu.capability < kOldestCountedCapability) {
            checks.push_back({"counters", Result::Note,
                              fmt::format("GPU {} is too old for counters here, which need capability 7.5", number),
                              "Collect them with nvprof, and open that file"});
        }
        ++number;
    }
}

Check checkToolkit(const Toolkit& toolkit, MaybeInt driver) {
    const std::string where = fmt::format("{} selects {}", toolkit.selector, toolkit.root.string());
    if (!toolkit.version) {
        return {"toolkit", Result::Warning, where + ", which holds no CUDA Toolkit",
                fmt::format("Point {} at one", toolkit.selector)};
    }
    const std::string finding = fmt::format("{}, {}", where, cudaName(*toolkit.version));
    if (driver && *toolkit.version / 1000 > *driver / 1000) {
        return {"toolkit", Result::Problem, finding + ". What it builds cannot run on this driver",
                fmt::format("Update the driver, or build with CUDA {}", *driver / 1000)};
    }
    if (driver && toolkit.version > driver) {
        return {"toolkit", Result::Note, finding + ". The driver is older, and cannot compile its PTX",
                "Build with -arch=native, or update the driver"};
    }
    return {"toolkit", Result::Ok, finding};
}

void checkToolkits(std::vector<Check>& checks, const Machine& machine) {
    std::vector<const Toolkit*> real;
    for (const Toolkit& toolkit : machine.toolkits) {
        checks.push_back(checkToolkit(toolkit, machine.driverCudaVersion));
        if (toolkit.version) {
            real.push_back(&toolkit);
        }
    }
    if (machine.toolkits.empty()) {
        checks.push_back(
            {"toolkit", Result::Note, "CUDA_HOME, CUDA_PATH and PATH select no toolkit. Recording needs none"});
    } else if (std::ranges::any_of(real, [&](const Toolkit* each) { return each->root != real.front()->root; })) {
        const std::string root =
            shellWords({std::ranges::max(real, {}, [&](const Toolkit* each) {
                            return std::pair(!machine.driverCudaVersion ||
                                                 *each->version / 1000 <= *machine.driverCudaVersion / 1000,
                                             each->version);
                        })->root});
        checks.push_back(
            {"toolkits_disagree", Result::Warning,
             "These are different toolkits, so a build may mix the compiler of one with the libraries of another",
             fmt::format("export CUDA_HOME={0} CUDA_PATH={0} PATH={0}/bin:\"$PATH\"", root)});
    }
}

Check checkCupti(const Machine& machine) {
    const bool needs12 = machine.driverCudaVersion && *machine.driverCudaVersion < 13000;
    const std::string install = fmt::format(
        "pip install nvidia-cuda-cupti{} in the active environment, or name one with --cupti", needs12 ? "-cu12" : "");
    if (machine.cupti.empty()) {
        return {"cupti", Result::Problem, "CUPTI, which does the recording, cannot be loaded: " + machine.cuptiProblem,
                install};
    }
    std::error_code ignored;
    if (needs12 &&
        fs::weakly_canonical(machine.cupti, ignored).filename().string().find(".so.13") != std::string::npos) {
        return {"cupti", Result::Problem, fmt::format("{} is too new for this driver", machine.cupti.string()),
                install};
    }
    return {"cupti", Result::Ok, fmt::format("CUPTI is {}, unless the program brings its own", machine.cupti.string())};
}

Check checkCode(const DeviceCode& code, const std::string& targets, const Gpu& gpu) {
    const auto hasCode = [&](bool isPtx) {
        return std::ranges::any_of(code.targets,
                                   [&](CodeTarget each) { return each.isPtx == isPtx && each.runsOn(gpu.capability); });
    };
    const std::string fix =
        fmt::format("Build with nvcc -arch=sm_{0}, or CMAKE_CUDA_ARCHITECTURES={0}", gpu.capability);
    if (hasCode(false)) {
        return {"architecture", Result::Ok, fmt::format("The program has code for {}", gpu.name)};
    }
    if (hasCode(true)) {
        return {"architecture", Result::Warning,
                fmt::format("The program has only PTX for {}, which the driver must compile at start-up", gpu.name),
                fix};
    }
    return {"architecture", Result::Problem,
            fmt::format("The program has no code for {}, only {}. Every launch will fail", gpu.name, targets), fix};
}

Check checkSampling(const sample::Method& method) {
    if (method.kind == sample::Method::Kind::WithTimers) {
        return {"sampling", Result::Ok,
                "The CPU is sampled with a timer in each running thread, and through /proc while a thread waits"};
    }
    std::string shortfall = method.shortfall();
    shortfall.pop_back();
    return {"sampling", Result::Note, shortfall};
}

} // namespace

std::string_view keyOf(Check::Result result) {
    return std::to_array({"ok", "note", "warning", "problem"}).at(indexOf(result));
}

std::vector<Check> checkMachine(const Machine& machine, const fs::path& root) {
    std::vector<Check> checks{checkDriver(machine)};
    checkGpus(checks, machine);
    checkToolkits(checks, machine);
    checks.push_back(checkCupti(machine));
    if (const std::optional<bool> isAllowed = mayReadCounters(root); !machine.gpus.empty()) {
        if (!isAllowed) {
            checks.push_back({"permission", Result::Note,
                              "The driver does not say who may read counters. The timeline needs no permission"});
        } else if (*isAllowed) {
            checks.push_back({"permission", Result::Ok, "You may read GPU counters"});
        } else {
            checks.push_back({"permission", Result::Warning,
                              "Only administrators may read GPU counters. The timeline needs none",
                              permissionFix(shellWords({"sudo", installation::commandLine(), "record"}) + " …", root)});
        }
    }
    return checks;
}

std::vector<Check> checkProgram(const Machine& machine, const fs::path& program) {
    const DeviceCode code = deviceCodeOf(program);
    if (code.targets.empty()) {
        return {{"program", Result::Note,
                 fmt::format("{} holds no GPU code itself. A script's or a library's is not checked",
                             program.filename().string())}};
    }
    std::vector<std::string> names;
    std::ranges::transform(code.targets, std::back_inserter(names), &CodeTarget::name);
    const std::string targets = fmt::format("{}", fmt::join(names, ", "));
    std::vector<Check> checks{
        {"program", Result::Ok, fmt::format("{} is built for {}", program.filename().string(), targets)}};
    std::set<int> checked;
    for (const Gpu& gpu : machine.gpus) {
        if (checked.insert(gpu.capability).second) {
            checks.push_back(checkCode(code, targets, gpu));
        }
    }
    if (code.isDebug) {
        checks.push_back({"debug_build", Result::Warning,
                          "It was built with -G, which turns optimisation off and ruins its timings",
                          "Build with -lineinfo instead of -G"});
    } else if (code.hasLineInfo) {
        checks.push_back({"line_info", Result::Ok, "It has line information"});
    } else {
        checks.push_back({"line_info", Result::Note,
                          "It has no line information, so PC sampling cannot name source lines",
                          "Build with nvcc -lineinfo, which costs no speed"});
    }
    return checks;
}

std::vector<Check> runChecks(const Machine& machine, const RunSettings& run) {
    std::vector<Check> checks = checkMachine(machine);
    checks.push_back(checkSampling(sample::methodHere()));
    if (!run.executable.empty()) {
        std::ranges::move(checkProgram(machine, resolveExecutable(run)), std::back_inserter(checks));
    }
    return checks;
}

Check worstCheck(const Machine& machine, const RunSettings& run, bool isRecorded) {
    std::vector<Check> checks = runChecks(machine, run);
    // The survey did not use the chosen one.
    std::erase_if(checks, [&](const Check& check) { return check.code == "cupti" && !run.cuptiPath.empty(); });
    std::erase_if(checks, [&](const Check& check) {
        return !isRecorded && (check.code == "cupti" || check.code == "debug_build" || check.code == "permission" ||
                               check.code == "counters" || check.code == "sampling");
    });
    return std::ranges::max(checks, {}, &Check::result);
}

} // namespace wg
