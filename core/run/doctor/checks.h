#pragma once

#include "core/run/doctor/machine.h"

namespace wg {

struct Check {
    /// A problem stops a program from running or being recorded. A warning costs a feature, or the truth of timings.
    enum class Result : std::uint8_t { Ok, Note, Warning, Problem };

    /// Stable, for scripts.
    std::string code;
    Result result = Result::Ok;
    std::string finding;
    /// Empty if there is nothing to do.
    std::string fix;
};

/// "ok", "note", "warning" or "problem".
std::string_view keyOf(Check::Result result);

/// The system's files are looked for under `root`.
std::vector<Check> checkMachine(const Machine& machine, const std::filesystem::path& root = "/");
/// Whether it has code for the machine's GPUs, and how that was built.
std::vector<Check> checkProgram(const Machine& machine, const std::filesystem::path& program);

/// Both, where `run` names a program. Throws `Error` if there is no such program.
std::vector<Check> runChecks(const Machine& machine, const RunSettings& run);
/// The worst of those that bear on this run. Checking and debugging need neither CUPTI nor true timings.
Check worstCheck(const Machine& machine, const RunSettings& run, bool isRecorded);

} // namespace wg
