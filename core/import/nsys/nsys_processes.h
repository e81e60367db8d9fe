#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Names the processes that have events, their threads and their streams. What NVTX calls a thread is kept.
void describeNsysProcesses(NsysImport& job);

} // namespace wg
