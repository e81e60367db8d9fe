#pragma once

#include "core/import/common/foreign_row.h"

#include <functional>

namespace wg {

/// Visits a table's rows by row id, straight from the file's pages, which is three times as fast as through SQL.
/// Only the table's first `columns` can be read. Returns false, having visited nothing, where only SQLite
/// knows what the rows hold: in a file that may change or is in UTF-16, and in a table that is virtual, has no row ids,
/// or has generated columns or defaults.
bool scanPages(const Database& database, const std::string& table, std::size_t columns,
               const std::function<void(const ForeignRow&)>& visit);

} // namespace wg
