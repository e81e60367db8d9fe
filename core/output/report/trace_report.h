#pragma once

#include "core/output/table/report_format.h"
#include "core/storage/event_list.h"

#include <ostream>

namespace wg {

/// Streams every event that the query lists, in bounded memory. It stops early if the stream fails.
void writeTrace(std::ostream& out, SessionReader& reader, const EventQuery& query, ReportFormat format,
                const Progress& progress);

} // namespace wg
