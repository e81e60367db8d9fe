#pragma once

#include "core/output/report/nvprof/nvprof_table.h"
#include "core/storage/session.h"

namespace wg::nvprof {

enum class CpuView : std::uint8_t { Flat, TopDown, BottomUp };

struct CpuOptions {
    CpuView view = CpuView::BottomUp;
    /// 0 is no limit.
    int maxDepth = 0;
    int thresholdPercent = 0;
    /// Otherwise all lines of a function count as one.
    bool isByLine = false;
    bool namesLibraries = false;
    bool isPerThread = false;
    /// Otherwise a sample is only its innermost function.
    bool hasCallers = true;
    Progress progress = ignoreProgress;
};

/// The "CPU profiling result" of all processes together.
void writeCpuProfile(std::ostream& out, SessionReader& reader, TableStyle style, const CpuOptions& options);

} // namespace wg::nvprof
