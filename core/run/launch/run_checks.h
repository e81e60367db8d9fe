#pragma once

#include "core/base/child_process.h"
#include "core/model/entities.h"

namespace wg {

enum class RunField : std::uint8_t { Executable, Arguments, Directory, Variables, Tracing, Window, Host };

struct RunProblem {
    RunField field;
    std::string message;
};

/// The first reason why these settings cannot be recorded. Quick enough to call on every keystroke, so
/// it does not look at the files of another host.
std::optional<RunProblem> checkRun(const RunSettings& settings);

/// The same for running it at all, whatever is traced.
std::optional<RunProblem> checkProgramToRun(const RunSettings& settings);
/// Throws that as an `Error`.
void requireProgramToRun(const RunSettings& settings);
/// Why ssh could not take this for a host.
std::optional<std::string> checkHost(std::string_view host);
bool tracesCuda(const RunSettings& settings);

/// The program as a shell in the run's directory would find it. Throws `Error` if there is none.
std::filesystem::path resolveExecutable(const RunSettings& settings);

/// Splits text into words by a shell's rules for quotes and backslashes. Nothing is expanded. Empty if a quote is open.
std::optional<std::vector<std::string>> splitShellWords(std::string_view text);

} // namespace wg
