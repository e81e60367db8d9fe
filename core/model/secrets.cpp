#include "core/model/secrets.h"

#include "core/base/text.h"

namespace wg {
namespace {

bool isMasked(const std::string& word) {
    return word.find(kRedacted) != std::string::npos;
}

} // namespace

SecretMask maskFor(const RunSettings& run) {
    SecretMask mask;
    mask.learn(run.arguments);
    mask.learn(run.environment);
    return mask;
}

SecretMask maskForOwnRun(const RunSettings& run) {
    SecretMask mask = maskFor(run);
    mask.learnEnvironment();
    return mask;
}

RunSettings withoutSecrets(RunSettings run, const SecretMask& mask) {
    run.arguments = mask.maskWords(run.arguments);
    run.environment = mask.maskWords(run.environment);
    return run;
}

std::string maskedCommandLine(const RunSettings& run) {
    std::vector<std::string> words = maskForOwnRun(run).maskWords(run.arguments);
    words.insert(words.begin(), run.executable);
    return shellWords(words);
}

std::optional<std::string> maskedArgument(const RunSettings& run) {
    const auto found = std::ranges::find_if(run.arguments, isMasked);
    if (found == run.arguments.end()) {
        return std::nullopt;
    }
    const bool followsOption = *found == kRedacted && found != run.arguments.begin() && (found - 1)->starts_with('-');
    return followsOption ? *(found - 1) + ' ' + *found : *found;
}

std::optional<std::string> maskedVariable(const RunSettings& run) {
    const auto found = std::ranges::find_if(run.environment, isMasked);
    return found == run.environment.end() ? std::nullopt : std::optional(*found);
}

} // namespace wg
