#include "ui/common/session_secrets.h"

#include "core/model/secrets.h"

#include <cstdlib>
#include <filesystem>
#include <map>

namespace wg::ui {
namespace {

/// All that decides who is told the secrets. Another session, with another program or host, must not get them.
using Recipient =
    std::tuple<std::string, std::string, std::string, std::vector<std::string>, std::vector<std::string>, std::string>;

Recipient recipientOf(const RunSettings& masked) {
    // A session has the directory made absolute.
    const std::string directory =
        masked.host.empty() ? (std::filesystem::current_path() / masked.directory / "").lexically_normal().string()
                            : masked.directory;
    return {masked.host, directory, masked.executable, masked.arguments, masked.environment, masked.cuptiPath};
}

std::map<Recipient, RunSettings>& rememberedRuns() {
    static std::map<Recipient, RunSettings> runs;
    return runs;
}

} // namespace

RunSettings rememberSecrets(const RunSettings& run) {
    RunSettings masked = withoutSecrets(run, maskForOwnRun(run));
    if (masked != run) {
        rememberedRuns()[recipientOf(masked)] = run;
    }
    return masked;
}

RunSettings withKnownSecrets(RunSettings stored) {
    if (const auto known = rememberedRuns().find(recipientOf(stored)); known != rememberedRuns().end()) {
        stored.arguments = known->second.arguments;
        stored.environment = known->second.environment;
    }
    std::erase_if(stored.environment, [&](const std::string& assignment) {
        const std::size_t equals = assignment.find('=');
        return stored.host.empty() && assignment.substr(equals + 1) == kRedacted &&
               std::getenv(assignment.substr(0, equals).c_str()) != nullptr;
    });
    return stored;
}

} // namespace wg::ui
