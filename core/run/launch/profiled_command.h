#pragma once

#include "core/base/child_process.h"
#include "core/model/entities.h"

namespace wg {

/// The user's program, with `collector` injected and writing into `spoolFolder`. Without a `consoleFile` it shares our
/// terminal.
Command profiledCommand(const RunSettings& run, const std::filesystem::path& spoolFolder,
                        const std::filesystem::path& consoleFile, const std::filesystem::path& collector);

} // namespace wg
