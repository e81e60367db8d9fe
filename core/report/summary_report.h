#pragma once

#include "core/report/report_format.h"
#include "core/session/session.h"

#include <ostream>

namespace wg {

/// `maxRows` limits each group; 0 is no limit.
void writeSummary(std::ostream& out, const Session& session, ReportFormat format, std::size_t maxRows);

/// The session's warnings, a line each, for standard error.
void writeWarnings(std::ostream& out, const Session& session);

} // namespace wg
