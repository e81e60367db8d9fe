#include "app/cli/commands.h"
#include "core/run/remote/server.h"

namespace wg::cli {

Action defineServe(CLI::App& command) {
    // Not listed: only --host runs it.
    command.description("Work for a Warpglass on another machine, over standard input and output")->group("");
    return [] {
        remote::serve();
        return 0;
    };
}

} // namespace wg::cli
