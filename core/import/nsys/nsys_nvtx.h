#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Adds NVTX ranges and marks, the names that NVTX gave to threads, and the samples of Python that are recorded as
/// marks.
void readNsysNvtx(NsysImport& job);

} // namespace wg
