#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "core/output/report/summary_report.h"

namespace wg::cli {

Action defineImport(CLI::App& command) {
    struct Options {
        InputOptions input;
        std::string output;
        bool force = false;
    };
    const auto options = std::make_shared<Options>();
    command.description("Convert files into one session");
    command.footer("Examples:\n  warpglass import rank0.nvvp rank1.nvvp -o job.wgdb\n"
                   "  warpglass import timeline.nsys-rep counters.ncu-rep -o both.wgdb");
    options->input.addTo(command)->required();
    command.add_option("-o,--output", options->output, "The session to write")->required();
    command.add_flag("-f,--force", options->force, "Replace the output if it exists");
    return [options] {
        importWithClocks(options->input.files, options->output, options->force, options->input.clocks,
                         TerminalProgress().callback());
        writeWarnings(std::cerr, *loadSession(options->output, options->output));
        return 0;
    };
}

} // namespace wg::cli
