#pragma once

#include "collector/spool/secrets.h"
#include "core/model/entities.h"

#include <optional>

namespace wg {

using spool::kRedacted;
using spool::SecretMask;

/// Knows the secrets in a run's arguments and variables.
SecretMask maskFor(const RunSettings& run);
/// Also those in this process's environment, which a shell may have put into the arguments.
SecretMask maskForOwnRun(const RunSettings& run);

RunSettings withoutSecrets(RunSettings run, const SecretMask& mask);
/// The program and its arguments as a shell takes them, fit to be shown.
std::string maskedCommandLine(const RunSettings& run);

/// The first argument, with its option, or variable whose value was masked, if there is one.
std::optional<std::string> maskedArgument(const RunSettings& run);
std::optional<std::string> maskedVariable(const RunSettings& run);

} // namespace wg
