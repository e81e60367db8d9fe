#pragma once

#include "core/storage/event_filter.h"
#include "core/storage/session.h"

#include <string>
#include <string_view>
#include <vector>

namespace wg::sql {

/// Where a column's value comes from. The index and the catalog hold all but `Row`.
enum class Source : std::uint8_t {
    Id,
    Name,
    ShortName,
    MangledName,
    Start,
    End,
    Duration,
    Process,
    Correlation,
    Thread,
    Device,
    Context,
    Stream,
    Row
};

constexpr bool isName(Source source) {
    return source == Source::Name || source == Source::ShortName || source == Source::MangledName;
}

inline const std::string& spellingOf(const Name& name, Source source) {
    if (source == Source::Name) {
        return name.full;
    }
    return source == Source::ShortName ? name.brief : name.recorded;
}

struct ViewColumn {
    std::string name;
    /// As declared, which decides how its values compare.
    std::string type;
    Source source = Source::Row;
};

/// One of the documented views of events, as the session's file defines it.
struct EventView {
    std::string_view name;
    KindSet kinds;
    std::vector<ViewColumn> columns;
    /// It has no more events than this; exactly as many, if it has statistics.
    std::int64_t mostEvents = 0;
    /// Whether the index's statistics by name cover its events.
    bool hasStatistics = false;
};

/// Those that a statement may name. The connection must have views turned on.
std::vector<EventView> eventViewsIn(std::string_view statement, const Database& database, const Session& session);

} // namespace wg::sql
