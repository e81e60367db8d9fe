#pragma once

#include "core/analysis/collectives/job.h"
#include "core/model/span_set.h"
#include "core/output/table/text_page.h"

#include <ostream>

namespace wg {

table::Columns<const collectives::Collective*> collectiveColumns(const collectives::Job& job);

/// The ranks that others wait longest for. Writes nothing for a job of one.
void writeRanks(table::TextPage& page, const collectives::Job& job, const SpanSet& part, std::size_t maxRows);

/// Of the part that was chosen, or else of the whole job. `maxRows` keeps the collectives with the longest waits and
/// the latest ranks; 0 is all, or for people a screenful.
void writeCollectives(std::ostream& out, const collectives::Job& job, const std::optional<SpanSet>& chosen,
                      ReportFormat format, std::size_t maxRows);

} // namespace wg
