#include "app/cli/commands.h"
#include "app/cli/terminal_recording.h"
#include "core/base/installation.h"
#include "core/run/launch/run_checks.h"
#include "core/storage/tables/run_settings_json.h"

namespace wg::cli {

Action defineDebug(CLI::App& command) {
    const auto run = std::make_shared<RunSettings>();
    command.description("Open a program in the window, under cuda-gdb");
    command.footer("Examples:\n  warpglass debug -- ./app --size 4096\n  warpglass debug --host gpubox -- work/app\n"
                   "Build with 'nvcc -g -G'.");
    addProgramOptions(command, *run);
    return [run, &command]() -> int {
        takeProgram(command, *run);
        requireProgramToRun(*run);
        if (!std::filesystem::exists(installation::window())) {
            throw Error(
                "This Warpglass has no window. Run 'warpglass debug --host THIS-MACHINE' on a desktop that has one.");
        }
        replaceProcess(installation::window(), {"--debug", toJson(*run)});
    };
}

} // namespace wg::cli
