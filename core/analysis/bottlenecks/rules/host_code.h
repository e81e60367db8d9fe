#pragma once

#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

// Advice that is the same whether a range, a traced function or samples name the code.
inline constexpr std::string_view kGiveLoaderWorkers =
    "Load the data in worker processes, with DataLoader(num_workers=4) or more, so that the next batch is ready while "
    "the GPU works.";
inline constexpr std::string_view kSpeedUpWorkers =
    "The DataLoader's workers do not keep up. Raise num_workers if there are cores to spare, or make each sample "
    "cheaper: cache what is decoded, or augment on the GPU.";
inline constexpr std::string_view kOverlapMessages =
    "Give the GPU work that does not need these messages, and launch it before the exchange. The time may also be a "
    "wait for a slower rank.";
inline constexpr std::string_view kMoveHostCode =
    "Make this code faster, or let the GPU work while it runs: run it ahead of time on another thread or in a worker "
    "process, or first launch the work that does not depend on it.";
inline constexpr std::string_view kHostCodeRemedy = "Removing or overlapping this code";

/// One for each of the user's functions that much of a wait's samples lie in. None if there are too few to tell.
Findings findSampledFunctions(const Evidence& evidence, const SampledCode& code, std::optional<NameId> owner,
                              const HostWait& wait);

} // namespace wg::bottlenecks
