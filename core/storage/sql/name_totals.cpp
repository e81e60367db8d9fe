#include "core/storage/sql/name_totals.h"

#include "core/storage/sql/sql_tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

namespace wg::sql {
namespace {

using Tokens = std::span<const Token>;

/// Beyond this SQLite's avg() rounds as it goes, and sum() may overflow.
constexpr std::int64_t kMostExactNs = std::int64_t{1} << 53;

constexpr std::string_view kCount = "coalesce(sum(wg_calls), 0)";

// The first event of each name stands for it.
constexpr std::string_view kTotalsOfView =
    "(SELECT {columns}, s.calls AS wg_calls, s.total_ns AS wg_total_ns, s.min_ns AS wg_min_ns, s.max_ns AS wg_max_ns "
    "FROM main.wg_index_stats s CROSS JOIN main.{view} v ON v.id = s.first) AS {alias}";

/// Of `duration_ns`.
std::string_view totalInPlaceOf(std::string_view aggregate) {
    static const std::map<std::string_view, std::string_view> kTotals = {
        {"count", kCount},         {"sum", "sum(wg_total_ns)"}, {"total", "total(wg_total_ns)"},
        {"min", "min(wg_min_ns)"}, {"max", "max(wg_max_ns)"},   {"avg", "(total(wg_total_ns) / sum(wg_calls))"},
    };
    const auto found = kTotals.find(aggregate);
    return found == kTotals.end() ? std::string_view() : found->second;
}

bool isAt(Tokens tokens, std::size_t position, std::initializer_list<std::string_view> choices) {
    return position < tokens.size() &&
           std::ranges::any_of(choices, [&](std::string_view choice) { return tokens[position].is(choice); });
}

/// The position of the bracket that closes the one at `opening`.
std::size_t closingOf(Tokens tokens, std::size_t opening) {
    std::size_t position = opening + 1;
    for (int depth = 1; position < tokens.size(); ++position) {
        depth += (tokens[position].is("(") ? 1 : 0) - (tokens[position].is(")") ? 1 : 0);
        if (depth == 0) {
            break;
        }
    }
    return position;
}

bool opensSubquery(Tokens tokens, std::size_t position) {
    return tokens[position].is("(") && isAt(tokens, position + 1, {"select", "with", "values"});
}

std::string_view textOf(Tokens tokens) {
    return {tokens.front().text.data(), tokens.back().text.data() + tokens.back().text.size()};
}

struct Edit {
    std::string_view old;
    std::string replacement;
};

/// `FROM view AS alias`, less its first word.
struct FromClause {
    const EventView* view = nullptr;
    Tokens tokens;

    [[nodiscard]] const Token& alias() const { return tokens.back(); }
};

class TotalsRewriter {
public:
    TotalsRewriter(std::span<const EventView> views, const Database& database) : m_views(views), m_database(database) {}

    /// The edits of a SELECT and of its subqueries, in order.
    std::vector<Edit> editsOf(Tokens select) {
        if (std::optional<std::vector<Edit>> edits = wholeEditsOf(select)) {
            return std::move(*edits);
        }
        std::vector<Edit> edits;
        for (std::size_t position = 0; position < select.size(); ++position) {
            if (opensSubquery(select, position)) {
                const std::size_t closing = closingOf(select, position);
                std::ranges::move(editsOf(select.subspan(position + 1, closing - position - 1)),
                                  std::back_inserter(edits));
                position = closing;
            }
        }
        return edits;
    }

private:
    [[nodiscard]] std::optional<FromClause> fromClauseOf(Tokens select) const {
        std::size_t from = 0;
        while (from < select.size() && !select[from].is("from")) {
            from = (select[from].is("(") ? closingOf(select, from) : from) + 1;
        }
        std::size_t end = from + 1;
        while (end < select.size() && !isAt(select, end, {"where", "group", "having", "order", "limit", ";"})) {
            ++end;
        }
        if (!isAt(select, 0, {"select"}) || end == from + 1 || select[from - 1].is("distinct")) {
            return std::nullopt;
        }
        const Tokens tokens = select.subspan(from + 1, end - from - 1);
        const auto view = std::ranges::find(m_views, tokens.front().word, &EventView::name);
        const bool isAlone = tokens.size() <= 2 || (tokens.size() == 3 && tokens[1].is("as"));
        if (view == m_views.end() || !view->hasStatistics || !isAlone || tokens.back().word.empty()) {
            return std::nullopt;
        }
        return FromClause{&*view, tokens};
    }

    /// For a call such as `sum(k.duration_ns)`; otherwise empty.
    static std::string_view totalOf(Tokens call, const FromClause& from) {
        Tokens argument = call.subspan(2, call.size() - 3);
        if (argument.size() == 3 && argument[0].word == from.alias().word && argument[1].is(".")) {
            argument = argument.last(1);
        }
        if (argument.size() == 1 && argument[0].word == "duration_ns") {
            return totalInPlaceOf(call[0].word);
        }
        const bool isNeverNull =
            argument.empty() || (argument.size() == 1 && isAt(argument, 0, {"*", "1", "id", "name"}));
        return call[0].word == "count" && isNeverNull ? kCount : std::string_view();
    }

    /// Aggregates, and functions such as random().
    bool dependsOnEachRow(const std::string& function) {
        constexpr int kDeterministic = 0x800;
        if (m_rowFunctions.empty()) {
            Statement row =
                m_database.prepare("SELECT name FROM pragma_function_list WHERE type != 's' OR flags & ? = 0");
            for (row.with(kDeterministic); row.step();) {
                m_rowFunctions.emplace(row.text(0));
            }
        }
        return m_rowFunctions.contains(function);
    }

    /// Whether a token may stand for what differs between the events of one name.
    static bool mayReadEvents(Tokens select, std::size_t position, const EventView& view) {
        const Token& token = select[position];
        if (token.is("*")) {
            return isAt(select, position - 1, {"select", "distinct", "all", ",", "."});
        }
        const auto column = std::ranges::find(view.columns, token.word, &ViewColumn::name);
        return (column != view.columns.end() && !isName(column->source)) ||
               isAt(select, position, {"union", "intersect", "except"});
    }

    static std::string totalsOf(const FromClause& from) {
        std::vector<std::string> columns;
        for (const ViewColumn& column : from.view->columns) {
            if (isName(column.source)) {
                columns.push_back("v." + column.name);
            }
        }
        return fmt::format(fmt::runtime(kTotalsOfView), fmt::arg("columns", fmt::join(columns, ", ")),
                           fmt::arg("view", from.view->name), fmt::arg("alias", from.alias().text));
    }

    /// Empty unless the SELECT and all of its subqueries can be answered from the totals.
    std::optional<std::vector<Edit>> wholeEditsOf(Tokens select) {
        const std::optional<FromClause> from = fromClauseOf(select);
        if (!from) {
            return std::nullopt;
        }
        std::vector<Edit> edits;
        bool hasTotal = false;
        for (std::size_t position = 1; position < select.size(); ++position) {
            if (&select[position] == from->tokens.data()) {
                edits.push_back({textOf(from->tokens), totalsOf(*from)});
                position += from->tokens.size() - 1;
            } else if (opensSubquery(select, position)) {
                const std::size_t closing = closingOf(select, position);
                auto inner = wholeEditsOf(select.subspan(position + 1, closing - position - 1));
                if (!inner) {
                    return std::nullopt;
                }
                std::ranges::move(*inner, std::back_inserter(edits));
                position = closing;
            } else if (isAt(select, position + 1, {"("}) && dependsOnEachRow(select[position].word)) {
                const std::size_t closing = closingOf(select, position + 1);
                // A window's rows are the groups.
                if (isAt(select, closing + 1, {"over"})) {
                    continue;
                }
                const Tokens call = select.subspan(position, closing + 1 - position);
                const std::string_view total = totalOf(call, *from);
                if (total.empty() || isAt(select, closing + 1, {"filter"})) {
                    return std::nullopt;
                }
                edits.push_back({textOf(call), std::string(total)});
                hasTotal = true;
                position = closing;
            } else if (mayReadEvents(select, position, *from->view)) {
                return std::nullopt;
            }
        }
        return hasTotal ? std::optional(std::move(edits)) : std::nullopt;
    }

    std::span<const EventView> m_views;
    const Database& m_database;
    std::set<std::string> m_rowFunctions;
};

/// A common table may take a view's name.
bool mayRedefine(Tokens tokens, const EventView& view) {
    for (std::size_t position = 0; position < tokens.size(); ++position) {
        const bool isDefined =
            isAt(tokens, position + 1, {"("}) ||
            (isAt(tokens, position + 1, {"as"}) && isAt(tokens, position + 2, {"(", "not", "materialized"}));
        if (isDefined && (tokens[position].word == view.name || tokens[position].text.starts_with('\''))) {
            return true;
        }
    }
    return false;
}

bool areSumsExact(const EventView& view, const Session& session) {
    std::int64_t totalNs = 0;
    for (const NameStats& stats : session.index.stats) {
        totalNs =
            saturatingAdd(totalNs, view.kinds[indexOf(session.catalog.name(stats.name).kind)] ? stats.totalNs : 0);
    }
    return totalNs < kMostExactNs;
}

} // namespace

std::string withNameTotals(std::string_view statement, std::span<const EventView> views, const Database& database,
                           const Session& session) {
    const std::vector<Token> tokens = tokensOf(statement);
    std::vector<EventView> usable;
    std::ranges::copy_if(views, std::back_inserter(usable), [&](const EventView& view) {
        return !mayRedefine(tokens, view) && areSumsExact(view, session);
    });
    std::string rewritten;
    const char* rest = statement.data();
    for (const Edit& edit : TotalsRewriter(usable, database).editsOf(tokens)) {
        rewritten.append(rest, edit.old.data()).append(" ").append(edit.replacement).append(" ");
        rest = edit.old.data() + edit.old.size();
    }
    return rewritten.append(rest, statement.data() + statement.size());
}

} // namespace wg::sql
