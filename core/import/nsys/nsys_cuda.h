#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Adds the calls of CUDA, the work that they started, waits, page faults, and the overhead of profiling them.
void readNsysCuda(NsysImport& job);

} // namespace wg
