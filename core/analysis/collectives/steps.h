#pragma once

#include "core/analysis/collectives/job.h"

namespace wg::collectives {

/// Gives a job that has its collectives its steps. `marked` are those of a range, in the time of the trace `file`.
void findSteps(Job& job, const ScratchVector<TimeSpan>& marked, const std::string& file);

/// The stretches that lead up to the end of each collective of the rank that has the most.
ScratchVector<TimeSpan> stretchesOfCalls(const Job& job);

/// Which of some stretches that follow each other holds a moment.
std::optional<std::size_t> stepAt(std::span<const TimeSpan> steps, std::int64_t ns);

} // namespace wg::collectives
