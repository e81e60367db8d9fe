#include "core/run/remote/server.h"

#include "core/run/remote/job_server.h"
#include "core/run/remote/wire.h"
#include "core/run/supervisor/signals.h"

#include "core/run/remote/remote_tool.h"
#include <unistd.h>

using namespace std::chrono_literals;

namespace wg::remote {

void serve() {
    surviveBrokenPipes();
    const Channel channel(STDIN_FILENO, STDOUT_FILENO);
    Link link(channel);
    std::optional<Message> request;
    for (const bool wasHeard = channel.write(kGreeting); wasHeard && !request && !link.isBroken();) {
        request = link.receive(1s);
    }
    if (!request) {
        return;
    }
    try {
        if (request->kind == Kind::Fetch) {
            serveFetch(link, request->bytes);
        } else if (const RunSettings run = decodeRun(request->bytes); request->kind == Kind::Record) {
            catchSignalsForProgram();
            serveRecording(link, run);
        } else if (request->kind == Kind::Doctor) {
            link.send({Kind::Answer, encode(runChecks(surveyMachine(run, ignoreProgress), run))});
        } else {
            serveTool(link, *request);
        }
    } catch (const std::exception& failure) {
        link.send({Kind::Failure, failure.what()});
    }
}

} // namespace wg::remote
