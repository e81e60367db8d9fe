#pragma once

#include "core/measure/metric_request.h"

#include <filesystem>

namespace wg {

/// The command that repeats a collection as root. Its paths are absolute, because sudo resets PATH.
std::string sudoCommand(const RunSettings& run, const MetricRequest& request);

/// What to do about ERR_NVGPUCTRPERM on the machine whose files lie under `root`.
std::string permissionAdvice(const std::string& sudoLine, const std::filesystem::path& root = "/");

} // namespace wg
