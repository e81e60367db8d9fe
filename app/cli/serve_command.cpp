#include "app/cli/commands.h"
#include "core/run/remote/server.h"

namespace wg::cli {

Action defineServe(CLI::App& command) {
    // Not listed: only --host runs it.
    command.description("The remote end of --host, which Warpglass starts itself through ssh")->group("");
    return [] {
        remote::serve();
        return 0;
    };
}

} // namespace wg::cli
