#pragma once

#include "core/storage/event_filter.h"
#include "core/timeline/viewport.h"

namespace wg {

/// For each pixel column, the start of one matching event that starts in it, if there is any. A bucket takes the
/// colour of its longest event, so this is what shows where a search's short matches are.
std::vector<std::int64_t> matchTimes(SessionReader& reader, const EventFilter& matches, const Viewport& viewport);

} // namespace wg
