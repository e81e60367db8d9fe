#pragma once

#include "core/base/child_process.h"
#include "core/base/progress.h"

// Running the helpers that Warpglass needs for itself, as opposed to the user's program.
namespace wg {

bool isProgram(const std::filesystem::path& path);
/// `path` is a value of PATH, whose relative folders count from `directory`. Empty if none has the program.
std::filesystem::path findOnPath(const std::string& name, const std::string& path,
                                 const std::filesystem::path& directory);

/// On PATH, or else in a CUDA Toolkit. Empty if there is none. `assignments` are NAME=VALUE.
std::filesystem::path findCudaTool(const std::string& name, const std::vector<std::string>& assignments = {});

/// Runs it to its end in the folder of `log`, which gets its output. Cancelling ends it.
ExitStatus runTool(const std::filesystem::path& tool, std::vector<std::string> arguments,
                   const std::vector<std::string>& environment, const std::filesystem::path& log,
                   const Progress& progress);

/// "it exited with status 3", or "it was ended by SIGSEGV".
std::string describeEnd(ExitStatus status);

} // namespace wg
