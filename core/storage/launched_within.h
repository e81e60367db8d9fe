#pragma once

#include "core/storage/tables/sqlite.h"

namespace wg {

/// Gives a session's connection the table `launched_within`. It would be several times the size of the events, so it is
/// not stored: the first query that reads it works it out, and the connection keeps it.
void offerLaunchedWithin(const Database& database);

} // namespace wg
