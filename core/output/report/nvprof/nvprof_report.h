#pragma once

#include "core/output/report/nvprof/nvprof_table.h"
#include "core/storage/session.h"

#include <set>

namespace wg::nvprof {

struct Options {
    TableStyle style;
    /// Every event, instead of totals by name.
    bool isTrace = false;
    bool showsGpu = true;
    bool showsApi = true;
    bool showsRuntimeCalls = true;
    bool showsDriverCalls = true;
    bool isDemangled = true;
    /// Empty for all.
    std::set<std::int64_t> devices;
    /// Those in the table of metrics; empty for all.
    std::set<std::string> metrics;
    /// nvprof names the process when it has just run it.
    bool namesProcess = false;
};

/// The tables that nvprof would print, for each process in turn.
void writeReport(std::ostream& out, SessionReader& reader, const Options& options);

/// The "Metric result" table, under a line that begins with `prefix`.
void writeMetricTable(std::ostream& out, SessionReader& reader, const Options& options, const std::string& prefix);

} // namespace wg::nvprof
