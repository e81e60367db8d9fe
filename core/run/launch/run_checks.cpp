#include "core/run/launch/run_checks.h"

#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/base/tools.h"
#include "core/run/sample/sampler.h"

namespace fs = std::filesystem;

namespace wg {
namespace {

fs::path searchPath(const RunSettings& settings, const fs::path& directory) {
    const Environment environment = environmentWith(settings.environment);
    const std::string path = environment.contains("PATH") ? environment.at("PATH") : "/usr/bin:/bin";
    if (fs::path found = findOnPath(settings.executable, path, directory); !found.empty()) {
        return found;
    }
    if (isProgram(directory / settings.executable)) {
        throw Error("The program '{0}' was not found on PATH. To run the one in this folder, write './{0}'.",
                    settings.executable);
    }
    throw Error("The program '{}' was not found on PATH.", settings.executable);
}

} // namespace

fs::path resolveExecutable(const RunSettings& settings) {
    if (settings.executable.empty()) {
        throw Error("Choose the program to record.");
    }
    const fs::path directory = fs::current_path() / settings.directory;
    if (settings.executable.find('/') == std::string::npos) {
        return searchPath(settings, directory);
    }
    fs::path path = directory / settings.executable;
    if (!isProgram(path)) {
        std::error_code ignored;
        if (!fs::exists(path, ignored)) {
            throw Error("The program '{}' does not exist.", settings.executable);
        }
        throw Error("The program '{}' {}.", settings.executable,
                    fs::is_directory(path, ignored)
                        ? "is a folder"
                        : "is not executable. Run 'chmod +x' on it, or start it through its interpreter");
    }
    return path;
}

std::optional<std::string> checkHost(std::string_view host) {
    const bool isName = !host.empty() && !host.starts_with('-') && std::ranges::all_of(host, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("._-@:/[]%+").find(static_cast<char>(c)) != std::string_view::npos;
    });
    return isName ? std::nullopt
                  : std::optional(fmt::format("'{}' is not a host. Give NAME, USER@NAME or ssh://USER@NAME:PORT; other "
                                              "options go in ~/.ssh/config.",
                                              host));
}

bool tracesCuda(const RunSettings& settings) {
    return settings.traceGpu || settings.traceApi || settings.traceMemory || settings.traceUnifiedMemory ||
           settings.tracePower;
}

std::optional<RunProblem> checkProgramToRun(const RunSettings& settings) {
    const bool isHere = settings.host.empty();
    if (const std::optional<std::string> problem = isHere ? std::nullopt : checkHost(settings.host)) {
        return RunProblem{RunField::Host, *problem};
    }
    if (std::error_code ignored;
        isHere && !settings.directory.empty() && !fs::is_directory(settings.directory, ignored)) {
        return RunProblem{RunField::Directory,
                          fmt::format("The working directory '{}' does not exist.", settings.directory)};
    }
    try {
        if (isHere || settings.executable.empty()) {
            resolveExecutable(settings);
        }
    } catch (const Error& error) {
        return RunProblem{RunField::Executable, error.what()};
    }
    for (const std::string& entry : settings.environment) {
        const std::size_t equals = entry.find('=');
        if (equals == 0 || equals == std::string::npos || entry.find_first_of(" \t") < equals) {
            return RunProblem{RunField::Variables, fmt::format("'{}' is not of the form NAME=VALUE.", entry)};
        }
    }
    return std::nullopt;
}

void requireProgramToRun(const RunSettings& settings) {
    if (const std::optional<RunProblem> problem = checkProgramToRun(settings)) {
        throw Error("{}", problem->message);
    }
}

std::optional<RunProblem> checkRun(const RunSettings& settings) {
    if (std::optional<RunProblem> problem = checkProgramToRun(settings)) {
        return problem;
    }
    if (!tracesCuda(settings) && !settings.traceNvtx && !settings.traceCpu && !settings.tracePyTorch &&
        !settings.traceMpi) {
        return RunProblem{RunField::Tracing, "Choose at least one thing to trace."};
    }
    if (settings.sampleRateHz < 1 || settings.sampleRateHz > sample::kHighestRateHz) {
        return RunProblem{RunField::Tracing,
                          fmt::format("The sample rate must be from 1 to {} a second.", sample::kHighestRateHz)};
    }
    if (settings.traceCallStacks && !settings.traceApi) {
        return RunProblem{RunField::Tracing, "Call stacks belong to API calls, so those must be traced too."};
    }
    if (!settings.captureRange.empty() && !settings.profileFromStart) {
        return RunProblem{RunField::Window,
                          "Capture either an NVTX range or what follows cudaProfilerStart(), not both."};
    }
    if (std::error_code ignored; !fs::exists(installation::collector(), ignored)) {
        return RunProblem{RunField::Tracing,
                          "This Warpglass was built without the CUDA Toolkit, so it can open recordings but not make "
                          "them. Install CUDA 12 or 13 and build it again."};
    }
    return std::nullopt;
}

std::optional<std::vector<std::string>> splitShellWords(std::string_view text) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true)) {
            words.emplace_back();
        }
        const bool isEscape =
            c == '\\' && i + 1 < text.size() &&
            (quote == 0 || (quote == '"' && std::string_view("\"\\$`").find(text[i + 1]) != std::string_view::npos));
        if (isEscape) {
            words.back() += text[++i];
        } else if (quote == 0 && (c == '\'' || c == '"')) {
            quote = c;
        } else if (quote != 0 && c == quote) {
            quote = 0;
        } else {
            words.back() += c;
        }
    }
    return quote == 0 ? std::optional(std::move(words)) : std::nullopt;
}

} // namespace wg
