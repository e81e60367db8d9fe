#include "app/cli/command_line.h"
#include "app/cli/report_console.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/record/recorder.h"

#include <csignal>
#include <filesystem>
#include <iostream>

int main(int argc, char** argv) try {
    std::ios::sync_with_stdio(false);
    std::vector<std::string> words(argv + 1, argv + argc);
    if (std::filesystem::path(argv[0]).filename() == "nvprof") {
        words.insert(words.begin(), "nvprof");
    }
    return wg::cli::runCommandLine(words);
} catch (const wg::cli::CutShort&) {
    std::cerr << "warpglass: Cancelled. The report is incomplete.\n";
    return 128 + SIGINT;
} catch (const wg::Cancelled&) {
    std::cerr << "warpglass: Cancelled. Nothing was written.\n";
    return 128 + SIGINT;
} catch (const wg::FruitlessRun& run) {
    std::cerr << "warpglass: " << wg::printable(run.what()) << '\n';
    return run.status ? run.status->asShellStatus() : wg::cli::kExitBadInput;
} catch (const std::exception& error) {
    std::cerr << "warpglass: " << wg::printable(error.what()) << '\n';
    return wg::cli::kExitBadInput;
}
