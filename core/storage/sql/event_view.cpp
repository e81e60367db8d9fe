#include "core/storage/sql/event_view.h"

#include "core/storage/sql/native.h"
#include "core/storage/sql/sql_tokens.h"

#include <algorithm>
#include <map>

namespace wg::sql {
namespace {

Source sourceOf(std::string_view column) {
    static const std::map<std::string_view, Source> kSources = {
        {"id", Source::Id},
        {"name", Source::Name},
        {"short_name", Source::ShortName},
        {"mangled_name", Source::MangledName},
        {"start_ns", Source::Start},
        {"time_ns", Source::Start},
        {"end_ns", Source::End},
        {"duration_ns", Source::Duration},
        {"process", Source::Process},
        {"correlation", Source::Correlation},
        {"thread", Source::Thread},
        {"device", Source::Device},
        {"context", Source::Context},
        {"stream", Source::Stream},
    };
    const auto found = kSources.find(column);
    return found == kSources.end() ? Source::Row : found->second;
}

std::vector<ViewColumn> columnsOf(std::string_view view, const Database& database) {
    const StatementHandle all = prepare(database, fmt::format("SELECT * FROM main.{}", view));
    std::vector<ViewColumn> columns;
    for (int number = 0; number < sqlite3_column_count(all.get()); ++number) {
        const std::string name = sqlite3_column_name(all.get(), number);
        const char* type = sqlite3_column_decltype(all.get(), number);
        columns.push_back({name, type == nullptr ? "" : type, sourceOf(name)});
        // Both go into SQL.
        constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz_";
        if (lowerCase(name + columns.back().type).find_first_not_of(kLetters) != std::string::npos) {
            throw Error("The view '{}' is not the documented one.", view);
        }
    }
    return columns;
}

} // namespace

std::vector<EventView> eventViewsIn(std::string_view statement, const Database& database, const Session& session) {
    const std::vector<Token> tokens = tokensOf(statement);
    std::map<std::string_view, KindSet> kindsByView;
    for (const KindTraits& traits : kEventKinds) {
        if (holdsWord(tokens, traits.view)) {
            kindsByView[traits.view].set(indexOf(traits.kind));
        }
    }
    std::vector<EventView> views;
    for (const auto& [name, kinds] : kindsByView) {
        const bool hasStatistics = hasDuration(std::ranges::find(kEventKinds, name, &KindTraits::view)->kind);
        std::int64_t counted = 0;
        for (const NameStats& stats : session.index.stats) {
            counted += !hasStatistics || kinds[indexOf(session.catalog.name(stats.name).kind)] ? stats.calls : 0;
        }
        views.push_back({.name = name,
                         .kinds = kinds,
                         .columns = columnsOf(name, database),
                         .mostEvents = hasStatistics ? counted : session.index.events - counted,
                         .hasStatistics = hasStatistics});
    }
    return views;
}

} // namespace wg::sql
