#include "core/storage/sql/indexed_views.h"

#include "core/base/text.h"
#include "core/storage/sql/sql_tokens.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace wg::sql {

struct IndexedTable : sqlite3_vtab {
    IndexedViews& owner;
    const EventView& view;

    static int connect(sqlite3* handle, void* views, int /*count*/, const char* const* arguments, sqlite3_vtab** table,
                       char** /*error*/) try {
        auto& owner = *static_cast<IndexedViews*>(views);
        const auto view = std::ranges::find(owner.m_views, std::string_view(arguments[2]), &EventView::name);
        if (view == owner.m_views.end()) {
            return SQLITE_ERROR;
        }
        std::vector<std::string> columns;
        for (const ViewColumn& column : view->columns) {
            columns.push_back(fmt::format("\"{}\" {}", column.name, column.type));
        }
        const int code =
            sqlite3_declare_vtab(handle, fmt::format("CREATE TABLE x({})", fmt::join(columns, ", ")).c_str());
        if (code == SQLITE_OK) {
            *table = new IndexedTable{{}, owner, *view};
        }
        return code;
    } catch (const std::exception&) {
        return SQLITE_NOMEM;
    }

    void plan(sqlite3_index_info& request) const;
    [[nodiscard]] EventScan& scan(int number) const { return owner.m_scans.at(static_cast<std::size_t>(number)); }
};

namespace {

constexpr const char* kModuleName = "wg_indexed_view";
/// Follows a plan's number in EXPLAIN QUERY PLAN.
constexpr const char* kPlanMark = "wg_scan";
/// Beyond this the budget is one for each event: a twentieth of what a join costs the plain views.
constexpr std::int64_t kLeastBudget = 100'000;

struct IndexedCursor : sqlite3_vtab_cursor {
    EventScan* scan = nullptr;
};

EventScan& scanOf(sqlite3_vtab_cursor* cursor) {
    return *static_cast<IndexedCursor*>(cursor)->scan;
}

int createTable(sqlite3* handle, void* views, int count, const char* const* arguments, sqlite3_vtab** table,
                char** error) {
    return IndexedTable::connect(handle, views, count, arguments, table, error);
}

int deleteTable(sqlite3_vtab* table) {
    delete static_cast<IndexedTable*>(table);
    return SQLITE_OK;
}

constexpr sqlite3_module kIndexedModule{
    // If these two were the same, the module's own name would be a table.
    .xCreate = createTable,
    .xConnect = IndexedTable::connect,
    .xBestIndex =
        [](sqlite3_vtab* table, sqlite3_index_info* request) {
            return resultOf(*table, [&] { static_cast<IndexedTable*>(table)->plan(*request); });
        },
    .xDisconnect = deleteTable,
    .xDestroy = deleteTable,
    .xOpen = [](sqlite3_vtab* table,
                sqlite3_vtab_cursor** cursor) { return resultOf(*table, [&] { *cursor = new IndexedCursor(); }); },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
            delete static_cast<IndexedCursor*>(cursor);
            return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int plan, const char* /*mark*/, int count, sqlite3_value** operands) {
            return resultOf(*cursor->pVtab, [&] {
                static_cast<IndexedCursor*>(cursor)->scan = &static_cast<IndexedTable*>(cursor->pVtab)->scan(plan);
                scanOf(cursor).start({operands, static_cast<std::size_t>(count)});
            });
        },
    .xNext = [](sqlite3_vtab_cursor* cursor) { return resultOf(*cursor->pVtab, [&] { scanOf(cursor).advance(); }); },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return scanOf(cursor).atEnd() ? 1 : 0; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
            return resultOf(*cursor->pVtab, [&] { scanOf(cursor).giveCell(static_cast<std::size_t>(column), result); });
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
            *id = scanOf(cursor).id();
            return SQLITE_OK;
        },
};

/// Of a line such as "SCAN k VIRTUAL TABLE INDEX 3:wg_scan".
std::optional<std::size_t> planNumberIn(std::string_view line) {
    const std::size_t end = line.rfind(std::string(":") + kPlanMark);
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    std::size_t number = 0;
    std::from_chars(line.data() + (line.rfind(' ', end) + 1), line.data() + end, number);
    return number;
}

/// A plain view's times are expressions, which such text turns into text when they are compared. A column stays a
/// number.
bool castsToText(std::span<const Token> tokens) {
    const auto namesText = [](const Token& a, const Token& b) {
        return a.is("as") && holdsAny(lowerCase(b.text), {"char", "clob", "text"});
    };
    return holdsWord(tokens, "cast") && std::ranges::adjacent_find(tokens, namesText) != tokens.end();
}

std::int64_t budgetOf(const Session& session, const Tuning& tuning) {
    return tuning.weighsCosts ? kLeastBudget + session.index.events : std::numeric_limits<std::int64_t>::max();
}

} // namespace

void IndexedTable::plan(sqlite3_index_info& request) const {
    request.idxNum = static_cast<int>(owner.m_scans.size());
    request.idxStr = const_cast<char*>(kPlanMark);
    ScanContext& context = owner.m_context;
    owner.m_scans.emplace_back(planScan(view, context.session.index.events, !context.isDistinct, request), context);
}

IndexedViews::IndexedViews(const Database& database, const Session& session, std::vector<EventView> views,
                           const Tuning& tuning)
    : m_context{database, session, tuning, IndexTrial(budgetOf(session, tuning))}, m_views(std::move(views)) {}

IndexedViews::~IndexedViews() {
    m_scans.clear();
    sqlite3* const handle = m_context.database.handle();
    for (const EventView& view : m_views) {
        const std::string drop = std::string("DROP TABLE IF EXISTS temp.").append(view.name);
        sqlite3_exec(handle, drop.c_str(), nullptr, nullptr, nullptr);
    }
    sqlite3_create_module(handle, kModuleName, nullptr, nullptr);
}

bool IndexedViews::offerFor(const std::string& statement) {
    const Database& database = m_context.database;
    if (const int code = sqlite3_create_module(database.handle(), kModuleName, &kIndexedModule, this);
        code != SQLITE_OK) {
        database.throwFailure(code);
    }
    for (const EventView& view : m_views) {
        database.execute(fmt::format("CREATE VIRTUAL TABLE temp.{} USING {}", view.name, kModuleName));
    }
    const std::vector<Token> tokens = tokensOf(statement);
    const auto hasAny = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return holdsWord(tokens, word); });
    };
    const bool isOneSelect = std::ranges::count(tokens, "select", &Token::word) == 1;
    const auto order = std::ranges::find(tokens, "order", &Token::word);
    const bool isSorted = order != tokens.end() && !holdsWord({order, tokens.end()}, "id");
    const auto isSelectDistinct = [](const Token& a, const Token& b) { return a.is("select") && b.is("distinct"); };
    m_context.isDistinct = std::ranges::adjacent_find(tokens, isSelectDistinct) != tokens.end();
    m_context.hasLimit = hasAny({"limit"});
    m_context.mayStopEarly = hasAny({"limit", "exists"}) && !(isOneSelect && (isSorted || hasAny({"group"})));
    return !castsToText(tokens) && gains(statement);
}

bool IndexedViews::gains(const std::string& statement) {
    constexpr int kDetailColumn = 3;
    for (Statement line = m_context.database.prepare("EXPLAIN QUERY PLAN " + statement); line.step();) {
        // Its rows come term by term, so a LIMIT would keep others.
        if (line.text(kDetailColumn) == "MULTI-INDEX OR" && m_context.hasLimit) {
            return false;
        }
        if (const auto number = planNumberIn(line.text(kDetailColumn)); number && *number < m_scans.size()) {
            m_context.loops.push_back(m_scans[*number].plan().access);
            m_context.trial.notePlannedLoop();
        }
    }
    if (!m_context.tuning.weighsCosts) {
        return !m_context.loops.empty();
    }
    const bool isOfCorrelations = m_context.has(Access::Correlation) && !m_context.has(Access::All);
    return !m_context.has(Access::IdRange) && (m_context.has(Access::Narrowed) || isOfCorrelations);
}

} // namespace wg::sql
