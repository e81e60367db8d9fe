#pragma once

#include "core/import/nsys/nsys_gpus.h"

namespace wg {

/// Adds GPU metrics over time as counters. They are about a whole GPU, so each reading goes to just one of the
/// processes that share it. The GPU work must have been read.
void readNsysGpuMetrics(NsysImport& job, const std::map<std::int64_t, NsysGpu>& gpus);

} // namespace wg
