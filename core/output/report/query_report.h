#pragma once

#include "core/output/report/report_format.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg {

/// Streams the result of a user's SQL, in bounded memory. It stops early if the stream fails.
void writeQuery(std::ostream& out, SessionReader& reader, std::string_view sql, ReportFormat format);

} // namespace wg
