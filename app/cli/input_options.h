#pragma once

#include "app/cli/terminal_progress.h"
#include "core/analysis/collectives/alignment.h"

#include <CLI/CLI.hpp>

namespace wg::cli {

inline void addClocksOption(CLI::App& command, collectives::Clocks& clocks) {
    command.add_flag_callback(
        "--no-align", [&clocks] { clocks = collectives::Clocks::AsRecorded; },
        "Do not correct the ranks' clocks, even if their collectives show that the clocks differ");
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
            "FILE", take,
            "Sessions, or any files, folders or archives that can be imported. Several are merged into one session");
    }
    [[nodiscard]] SessionPtr open() const { return openWithClocks(files, clocks, TerminalProgress().callback()); }
};

} // namespace wg::cli
