#include "core/base/tools.h"

#include "core/base/error.h"

#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

namespace fs = std::filesystem;

namespace wg {

bool isProgram(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

fs::path findOnPath(const std::string& name, const std::string& path, const fs::path& directory) {
    std::istringstream folders(path);
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (fs::path candidate = directory / folder / name; isProgram(candidate)) {
            return candidate;
        }
    }
    return {};
}

fs::path findCudaTool(const std::string& name, const std::vector<std::string>& assignments) {
    Environment environment = environmentWith(assignments);
    std::string path = environment["PATH"];
    for (const std::string& toolkit :
         {environment["CUDA_HOME"], environment["CUDA_PATH"], std::string("/usr/local/cuda")}) {
        path += toolkit.empty() ? "" : ":" + toolkit + "/bin";
    }
    return findOnPath(name, path, fs::current_path());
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
