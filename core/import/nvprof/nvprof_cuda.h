#pragma once

#include "core/import/nvprof/nvprof_import.h"

namespace wg {

/// Adds the calls of CUDA, the work that they started with its metrics, waits, and the overhead of profiling them.
void readNvprofCuda(NvprofImport& job);

} // namespace wg
