#pragma once

#include "core/analysis/compare/comparison.h"

// How the command line and the window both put a comparison.
namespace wg {

std::string_view keyOf(Outcome outcome);
std::string_view keyOf(RowStatus status);
/// "higher", "lower" or "unchanged".
std::string_view statusOf(const MetricChange& metric);

/// "+1.234 ms", with a true minus sign.
std::string formatDelta(double ns);
/// "+12.3%"; empty for no share.
std::string formatChange(MaybeReal share);
/// "+10.1% to +14.5%"; empty for no interval.
std::string formatInterval(const Change& change);
/// "12", "12 → 14", or with fractions where they are per iteration.
std::string formatCalls(const ChangeRow& row);
/// "registers 32 → 64, occupancy 100.0% → 50.0%".
std::string formatLaunchChanges(std::span<const LaunchChange> changes);

/// "Improvement".
std::string headlineOf(const Comparison& comparison);
/// What changed by how much, and where most of that came from.
std::string verdictOf(const Comparison& comparison);
/// How far the verdict can be trusted.
std::string evidenceOf(const Comparison& comparison);

} // namespace wg
