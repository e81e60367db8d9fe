#pragma once

#include "core/import/nvprof/nvprof_import.h"

namespace wg {

/// Adds NVTX ranges and marks. A range that never closed runs to the last event so far.
void readNvprofMarkers(NvprofImport& job);

} // namespace wg
