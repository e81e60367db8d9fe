#pragma once

#include "core/analysis/kernel/facts/counter_values.h"

// Each knows what the profilers call the counters of one part of `KernelFacts`, and fills that part in.
namespace wg {

void findBusyUnits(const CounterValues& values, KernelFacts& facts);
/// Traffic, coalescing, bank conflicts and spills.
void findMemoryUse(const CounterValues& values, KernelFacts& facts);
/// Needs `facts.fit`.
void findRoofline(const CounterValues& values, const KernelEvidence& evidence, KernelFacts& facts);
std::vector<Stall> stallsOf(const CounterValues& values, const KernelEvidence& evidence);

} // namespace wg
