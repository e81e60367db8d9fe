#pragma once

#include "core/import/common/file_format.h"

namespace wg {

/// A folder of spools, or a session that was never finished and has that folder beside it.
extern const FileFormat kSpoolFormat;

} // namespace wg
