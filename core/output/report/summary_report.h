#pragma once

#include "core/analysis/summary/summary.h"
#include "core/output/table/report_format.h"

#include <ostream>

namespace wg {

/// `maxRows` limits each group; 0 is no limit.
void writeSummary(std::ostream& out, const Session& session, ReportFormat format, std::size_t maxRows);

/// Any rows, such as those that a table shows.
void writeSummaryCsv(std::ostream& out, const Catalog& catalog, std::span<const SummaryRow> rows);

std::vector<std::string> warningMessages(const Session& session);

enum class RoutineNotes : std::uint8_t { Omit, Include };

/// The session's warnings and notes, a line each, for standard error.
void writeWarnings(std::ostream& out, const Session& session, RoutineNotes routine = RoutineNotes::Omit);
void writeWarnings(std::ostream& out, std::span<const std::string> warnings, bool isSimulated);

} // namespace wg
