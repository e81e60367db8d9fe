#pragma once

#include "core/storage/tables/sqlite.h"

namespace wg {

/// Creates the views of docs/session-format.md, over tables that exist.
void createViews(const Database& database);

} // namespace wg
