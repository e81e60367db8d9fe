#pragma once

#include "core/run/counters/metric_request.h"

#include <filesystem>

namespace wg {

/// The command that repeats a collection as root. Its paths are absolute, because sudo resets PATH. Its
/// secrets are masked, because it is stored.
std::string sudoCommand(const RunSettings& ownRun, const MetricRequest& request);

// These are about the machine whose files lie under `root`.

/// Empty if the driver does not say, as under WSL.
std::optional<bool> mayReadCounters(const std::filesystem::path& root);
std::string permissionFix(const std::string& sudoLine, const std::filesystem::path& root);
/// What ERR_NVGPUCTRPERM means, and the fix.
std::string permissionAdvice(const std::string& sudoLine, const std::filesystem::path& root = "/");

} // namespace wg
