#pragma once

#include "core/analysis/collectives/job.h"
#include "core/model/span_set.h"
#include "core/output/table/column.h"
#include "core/output/table/report_format.h"

#include <ostream>

namespace wg {

table::Columns<const collectives::Collective*> collectiveColumns(const collectives::Job& job);

/// Of the part that was chosen, or else of the whole job. `maxRows` keeps the collectives with the longest waits and
/// the latest ranks; 0 is all, or for people a screenful.
void writeCollectives(std::ostream& out, const collectives::Job& job, const std::optional<SpanSet>& chosen,
                      ReportFormat format, std::size_t maxRows);

} // namespace wg
