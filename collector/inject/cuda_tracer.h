#pragma once

#include "collector/common/cupti_locator.h"

#include <cstdint>
#include <optional>

namespace wg::collector {

/// Traces until the process ends. If it cannot, it notes the reason in the spool and does nothing.
void startCudaTracing(const LoadedCupti& cupti);

/// CUPTI's number for a CUstream, if tracing has started.
std::optional<std::uint32_t> cudaStreamId(void* stream);

} // namespace wg::collector
