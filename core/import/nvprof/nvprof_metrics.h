#pragma once

#include "core/import/nvprof/nvprof_database.h"
#include "core/storage/session_writer.h"

namespace wg {

/// Adds the metrics and events of an nvprof file's kernels. `timelineLaunches` gives, by correlation id, those that are
/// on this session's timeline; an analysis run has none there.
void importNvprofMetrics(NvprofDatabase& file, const std::unordered_map<std::uint32_t, EventId>& timelineLaunches,
                         SessionWriter& writer);

bool hasNvprofMetrics(const NvprofDatabase& file);

} // namespace wg
