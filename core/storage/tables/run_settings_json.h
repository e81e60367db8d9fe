#pragma once

#include "core/model/entities.h"

namespace wg {

std::string toJson(const RunSettings& settings);
/// Empty if the text is not what `toJson` writes. Missing keys take their defaults.
std::optional<RunSettings> runSettingsFromJson(std::string_view json);

} // namespace wg
