#include "app/cli/commands.h"
#include "app/cli/input_options.h"
#include "core/base/child_process.h"
#include "core/base/error.h"
#include "core/base/installation.h"
#include "core/import/open.h"
#include "core/import/spool/leftover_spools.h"

namespace wg::cli {

Action defineOpen(CLI::App& command) {
    const auto files = std::make_shared<std::vector<std::string>>();
    command.description("Open the window, with a tab for each file");
    command.footer("Examples:\n  warpglass open app-1.wgdb\n  warpglass open report.nsys-rep trace.json.gz");
    command.add_option("FILE", *files, "A session, or any file, folder or archive that can be imported");
    const auto clocks = std::make_shared<collectives::Clocks>();
    addClocksOption(command, *clocks);
    return [files, clocks]() -> int {
        for (std::string& file : *files) {
            if (!leftoverSpoolsOf(file)) {
                checkCanBeOpened(file);
            }
            file = std::filesystem::absolute(file);
        }
        if (!std::filesystem::exists(installation::window())) {
            throw Error("This Warpglass has no window. 'warpglass summary FILE' and 'warpglass trace FILE' work here, "
                        "and the file opens on any desktop that has warpglass-gui.");
        }
        if (*clocks == collectives::Clocks::AsRecorded) {
            files->emplace_back("--no-align");
        }
        replaceProcess(installation::window(), *files);
    };
}

} // namespace wg::cli
