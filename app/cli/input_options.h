#pragma once

#include "app/cli/terminal_progress.h"
#include "core/analysis/collectives/alignment.h"

#include <CLI/CLI.hpp>

namespace wg::cli {

inline void addClocksOption(CLI::App& command, collectives::Clocks& clocks) {
    command.add_flag_callback(
        "--no-align", [&clocks] { clocks = collectives::Clocks::AsRecorded; },
        "Keep the ranks' clocks as recorded, though their collectives show that they differ");
}

/// FILE... and --no-align.
struct InputOptions {
    std::vector<std::filesystem::path> files;
    collectives::Clocks clocks = collectives::Clocks::Aligned;

    /// Returns the option of the files.
    CLI::Option* addTo(CLI::App& command) {
        const auto take = [this](const std::vector<std::string>& words) { files.assign(words.begin(), words.end()); };
        addClocksOption(command, clocks);
        return command.add_option_function<std::vector<std::string>>(
            "FILE", take, "Sessions, or any files, folders or archives that can be imported, as one session");
    }
    [[nodiscard]] SessionPtr open() const { return openWithClocks(files, clocks, TerminalProgress().callback()); }
};

} // namespace wg::cli
