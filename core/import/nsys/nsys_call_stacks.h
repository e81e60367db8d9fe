#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Adds the backtraces of calls of CUDA. The kernels must have been read.
void readNsysCallStacks(NsysImport& job);

} // namespace wg
