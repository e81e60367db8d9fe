#include "core/run/launch/probe.h"

#include "collector/spool/format.h"
#include "core/base/files.h"
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/base/tools.h"

#include <fstream>

namespace fs = std::filesystem;

namespace wg {

std::vector<std::vector<std::string>> ProbeAnswer::tagged(std::string_view tag, std::size_t fields) const {
    std::vector<std::vector<std::string>> found;
    for (const std::vector<std::string>& line : lines) {
        if (line.front() == tag && line.size() == fields + 1) {
            found.emplace_back(line.begin() + 1, line.end());
        }
    }
    return found;
}

ProbeAnswer askProbe(const RunSettings& run, const std::vector<std::string>& words, const Progress& progress) {
    if (!fs::exists(installation::probe())) {
        return {{}, CuptiRefusal{0, "this Warpglass was built without the CUDA Toolkit"}};
    }
    std::vector<std::string> environment = run.environment;
    if (!run.cuptiPath.empty()) {
        environment.push_back(std::string(spool::kCuptiVariable) + '=' + fs::absolute(run.cuptiPath).string());
    }
    const TempFolder scratch = TempFolder::inSystemTemp();
    const ExitStatus status = runTool(installation::probe(), words, environment, scratch.path() / "answer", progress);
    ProbeAnswer answer;
    std::ifstream output(scratch.path() / "answer");
    for (std::string line; std::getline(output, line);) {
        answer.lines.push_back(split(line, '\t'));
    }
    if (const auto errors = answer.tagged("error", 2); !errors.empty()) {
        answer.refusal = {integerOf(errors[0][0]), errors[0][1]};
    } else if (status.asShellStatus() != 0) {
        answer.refusal = {0, "CUPTI crashed when it was asked"};
    }
    return answer;
}

} // namespace wg
