#pragma once

#include "core/base/child_process.h"
#include "core/model/entities.h"

namespace wg {

/// The user's program, with `collector` injected and writing into `spoolFolder`. Without a `consoleFile` it shares our
/// terminal.
Command profiledCommand(const RunSettings& run, const std::filesystem::path& spoolFolder,
                        const std::filesystem::path& consoleFile, const std::filesystem::path& collector);

/// LD_PRELOAD takes these for the end of a path.
inline constexpr std::string_view kPreloadSeparators = " :";

/// Gives each of the program's threads a timer for the sampler. Does nothing if `timers` cannot be named to the loader.
void preloadTimers(Command& command, const std::filesystem::path& timers, std::int64_t periodNs);

/// Puts `library` in front of MPI's functions; it loads `collector` at their first call. Does nothing if `library`
/// cannot be named to the loader.
void preloadMpi(Command& command, const std::filesystem::path& library, const std::filesystem::path& collector);

} // namespace wg
