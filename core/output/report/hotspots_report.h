#pragma once

#include "core/analysis/host/host_profile.h"
#include "core/output/table/column.h"
#include "core/output/table/report_format.h"

#include <ostream>

namespace wg {

/// `maxRows` is of functions; 0 is all, or for people a screenful.
void writeHotspots(std::ostream& out, const Session& session, const host::Question& question,
                   const host::HostProfile& profile, ReportFormat format, std::size_t maxRows);

/// A line for each stack, outermost function first, with its microseconds: what flame graph tools read.
void writeFoldedStacks(std::ostream& out, const host::HostProfile& profile);

/// "3.200 s of 2 threads, 40% of it waiting", and what was left out.
std::string describeTime(const host::HostProfile& profile, const host::Question& question);

} // namespace wg
