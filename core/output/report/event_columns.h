#pragma once

#include "core/output/table/column.h"
#include "core/storage/session.h"

namespace wg {

/// An event with its details, which are empty where they were not read.
struct EventRow : StoredEvent {
    Launch launch;
    Transfer transfer;
};

/// `catalog` must outlive them.
table::Columns<EventRow> eventColumns(const Catalog& catalog);

} // namespace wg
