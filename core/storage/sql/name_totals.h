#pragma once

#include "core/storage/sql/event_view.h"

#include <span>
#include <string>

namespace wg::sql {

/// Gives a statement with the same rows, in which each SELECT that only counts one view's events and adds up their
/// durations, by name, reads the index's statistics instead: one row a name. Any other SELECT is left as it is.
std::string withNameTotals(std::string_view statement, std::span<const EventView> views, const Database& database,
                           const Session& session);

} // namespace wg::sql
