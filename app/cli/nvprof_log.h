#pragma once

#include "app/cli/nvprof_flags.h"
#include "app/cli/terminal_recording.h"
#include "core/storage/session.h"

namespace wg::cli {

/// What nvprof's lines begin with, where they are about no one process.
inline constexpr std::string_view kNvprofPrefix = "======== ";

/// All that nvprof would print: its banner, the warnings, and the tables that the flags choose.
void writeNvprofLog(std::ostream& log, const NvprofFlags& flags, SessionReader& reader, const Recording& recording,
                    const Progress& progress);

} // namespace wg::cli
