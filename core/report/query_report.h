#pragma once

#include "core/report/report_format.h"
#include "core/session/session.h"

#include <ostream>

namespace wg {

/// Streams the result of a user's SQL, in bounded memory. It stops early if the stream fails.
void writeQuery(std::ostream& out, SessionReader& reader, std::string_view sql, ReportFormat format);

} // namespace wg
