#include "core/launch/tools.h"

#include "core/launch/run_checks.h"
#include "core/model/error.h"

#include <csignal>
#include <thread>

namespace fs = std::filesystem;

namespace wg {

fs::path findCudaTool(const std::string& name, const std::vector<std::string>& assignments) {
    Environment environment = environmentWith(assignments);
    std::string path = environment["PATH"];
    for (const std::string& toolkit :
         {environment["CUDA_HOME"], environment["CUDA_PATH"], std::string("/usr/local/cuda")}) {
        path += toolkit.empty() ? "" : ":" + toolkit + "/bin";
    }
    try {
        return resolveExecutable({.executable = name, .environment = {"PATH=" + path}});
    } catch (const Error&) {
        return {};
    }
}

ExitStatus runTool(const fs::path& tool, std::vector<std::string> arguments,
                   const std::vector<std::string>& environment, const fs::path& log, const Progress& progress) {
    arguments.insert(arguments.begin(), tool);
    fs::remove(log);
    ChildProcess child({tool, std::move(arguments), environmentWith(environment), log.parent_path(), log});
    try {
        for (; !child.poll(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
            progress(Stage::Unpacking, 0);
        }
    } catch (const Cancelled&) {
        child.sendSignal(SIGKILL);
        child.wait();
        throw;
    }
    return child.wait();
}

std::string describeEnd(ExitStatus status) {
    return status.signal != 0 ? "it was ended by " + signalName(status.signal)
                              : fmt::format("it exited with status {}", status.code);
}

} // namespace wg
