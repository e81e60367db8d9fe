#pragma once

#include "core/output/table/column.h"
#include "core/storage/event_rows.h"

namespace wg {

/// `catalog` must outlive them.
table::Columns<EventRow> eventColumns(const Catalog& catalog);

} // namespace wg
