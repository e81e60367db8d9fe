#pragma once

#include "core/import/common/file_format.h"

namespace wg {

/// Of any released format.
extern const FileFormat kSessionFormat;

} // namespace wg
