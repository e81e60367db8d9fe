#pragma once

#include "core/model/event.h"

#include <string>

namespace wg {

struct CudaError {
    /// In today's numbering.
    std::int64_t code = 0;
    /// As the API that returned it spells it.
    std::string name;
    std::string meaning;
    /// A kernel caused it, not the call that returned it, and every later call returns it too.
    bool isLate = false;
};

/// What a call's return code means. Empty for success, and for an answer such as "not ready". `mayBeOld` allows for the
/// runtime's numbers from before CUDA 10.1.
std::optional<CudaError> cudaErrorOf(EventKind api, std::string_view call, std::int64_t code, bool mayBeOld);

/// In today's numbering, which the runtime and the driver share.
bool isLateCudaError(std::int64_t code);

} // namespace wg
