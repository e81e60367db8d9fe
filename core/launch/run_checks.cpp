#include "core/launch/run_checks.h"

#include "core/launch/installation.h"
#include "core/model/error.h"

#include <unistd.h>

#include <sstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

bool isProgram(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

fs::path searchPath(const RunSettings& settings, const fs::path& directory) {
    const Environment environment = environmentWith(settings.environment);
    std::istringstream folders(environment.contains("PATH") ? environment.at("PATH") : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (fs::path candidate = directory / folder / settings.executable; isProgram(candidate)) {
            return candidate;
        }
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
        throw Error("The program '{}' {}.", settings.executable,
                    !fs::exists(path, ignored) ? "does not exist"
                    : fs::is_directory(path, ignored)
                        ? "is a folder"
                        : "is not executable. Run 'chmod +x' on it, or start it through its interpreter");
    }
    return path;
}

std::optional<RunProblem> checkRun(const RunSettings& settings) {
    std::error_code ignored;
    if (!settings.directory.empty() && !fs::is_directory(settings.directory, ignored)) {
        return RunProblem{RunField::Directory,
                          fmt::format("The working directory '{}' does not exist.", settings.directory)};
    }
    try {
        resolveExecutable(settings);
    } catch (const Error& error) {
        return RunProblem{RunField::Executable, error.what()};
    }
    for (const std::string& entry : settings.environment) {
        const std::size_t equals = entry.find('=');
        if (equals == 0 || equals == std::string::npos || entry.find_first_of(" \t") < equals) {
            return RunProblem{RunField::Variables, fmt::format("'{}' is not of the form NAME=VALUE.", entry)};
        }
    }
    if (!settings.traceGpu && !settings.traceApi && !settings.traceNvtx) {
        return RunProblem{RunField::Tracing, "Choose at least one thing to trace."};
    }
    if (!fs::exists(installation::collector(), ignored)) {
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
