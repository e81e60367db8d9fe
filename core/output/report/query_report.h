#pragma once

#include "core/output/table/column.h"
#include "core/output/table/report_format.h"
#include "core/storage/session.h"

#include <ostream>

namespace wg {

using QueryRow = std::vector<Cell>;

table::Columns<QueryRow> queryColumns(const std::vector<std::string>& names);

/// Streams the result of a user's SQL, in bounded memory. It stops early if the stream fails.
void writeQuery(std::ostream& out, SessionReader& reader, std::string_view sql, ReportFormat format);

} // namespace wg
