#include "core/storage/launched_within.h"

#include "core/storage/launch_ancestry.h"
#include "core/storage/sql/native.h"

#include <sqlite3.h>

namespace wg {
namespace {

constexpr const char* kLaunchedWithin = "launched_within";

/// The first two are also the plans that look rows up by that column.
enum AncestryColumn : std::uint8_t { kWorkColumn, kAncestorColumn, kDepthColumn };
constexpr int kFullScan = kDepthColumn;

struct AncestryTable : sqlite3_vtab {
    const Database* database = nullptr;
    std::optional<LaunchAncestry> ancestry;

    const LaunchAncestry& built() {
        if (!ancestry) {
            const Catalog catalog = readCatalog(*database);
            const IndexTop index = readIndexTop(*database, catalog);
            OrderReader order(*database, catalog, index);
            ancestry.emplace(order, catalog);
        }
        return *ancestry;
    }
};

/// Goes through the ancestors of one piece of work, or through the work within one ancestor.
struct AncestryCursor : sqlite3_vtab_cursor {
    EventId given{};
    bool isGivenWork = true;
    std::vector<EventId> rows;
    std::size_t position = 0;
    /// In a full scan, the work that follows `rows`.
    std::optional<std::size_t> nextWork;

    [[nodiscard]] AncestryTable& table() const { return *static_cast<AncestryTable*>(pVtab); }
    void refill() {
        while (position == rows.size() && nextWork && *nextWork < table().built().workCount()) {
            given = table().built().workAt((*nextWork)++);
            rows = table().built().ancestorsOf(given);
            position = 0;
        }
    }
    [[nodiscard]] std::size_t cell(int column) const {
        if (column != kDepthColumn) {
            return indexOf((column == kWorkColumn) == isGivenWork ? given : rows[position]);
        }
        if (isGivenWork) {
            return position;
        }
        const std::vector<EventId> ancestors = table().built().ancestorsOf(rows[position]);
        return static_cast<std::size_t>(std::ranges::find(ancestors, given) - ancestors.begin());
    }
};

AncestryCursor& cursorOf(sqlite3_vtab_cursor* cursor) {
    return *static_cast<AncestryCursor*>(cursor);
}

int connectTable(sqlite3* handle, void* database, int /*count*/, const char* const* /*arguments*/, sqlite3_vtab** table,
                 char** /*error*/) {
    const int code = sqlite3_declare_vtab(
        handle, "CREATE TABLE x(event INT, ancestor INT, depth INT, PRIMARY KEY(event, ancestor)) WITHOUT ROWID");
    if (code == SQLITE_OK) {
        *table = new AncestryTable{{}, static_cast<const Database*>(database)};
    }
    return code;
}

int choosePlan(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) {
    // Dearer than a scan of the events, so that a query which names few of them starts from those.
    constexpr double kFullScanCost = 1e9;
    constexpr double kLookUpCost = 20;
    plan->idxNum = kFullScan;
    int chosen = 0;
    for (int number = 0; number < plan->nConstraint; ++number) {
        const auto& constraint = plan->aConstraint[number];
        if (constraint.usable != 0 && constraint.op == SQLITE_INDEX_CONSTRAINT_EQ && constraint.iColumn >= 0 &&
            constraint.iColumn < plan->idxNum) {
            plan->idxNum = constraint.iColumn;
            chosen = number;
        }
    }
    if (plan->idxNum != kFullScan) {
        plan->aConstraintUsage[chosen].argvIndex = 1;
    }
    plan->estimatedCost = plan->idxNum == kFullScan ? kFullScanCost : kLookUpCost;
    plan->estimatedRows = static_cast<sqlite3_int64>(plan->estimatedCost / 2);
    return SQLITE_OK;
}

int startScan(sqlite3_vtab_cursor* base, int plan, const char* /*name*/, int /*count*/, sqlite3_value** values) {
    AncestryCursor& cursor = cursorOf(base);
    return sql::resultOf(cursor.table(), [&] {
        cursor.rows.clear();
        cursor.position = 0;
        cursor.nextWork.reset();
        cursor.isGivenWork = plan != kAncestorColumn;
        if (plan == kFullScan) {
            cursor.nextWork = 0;
            cursor.refill();
            return;
        }
        // SQLite compares the column with the value again, so one that is no id finds nothing.
        cursor.given = static_cast<EventId>(sqlite3_value_int64(values[0]));
        const LaunchAncestry& ancestry = cursor.table().built();
        cursor.rows = cursor.isGivenWork ? ancestry.ancestorsOf(cursor.given) : ancestry.workWithin(cursor.given);
    });
}

int readColumn(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
    return sql::resultOf(
        *base->pVtab, [&] { sqlite3_result_int64(result, static_cast<sqlite3_int64>(cursorOf(base).cell(column))); });
}

constexpr sqlite3_module kAncestryModule{
    .xConnect = connectTable,
    .xBestIndex = choosePlan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
            delete static_cast<AncestryTable*>(table);
            return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** cursor) {
            *cursor = new AncestryCursor();
            return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
            delete &cursorOf(cursor);
            return SQLITE_OK;
        },
    .xFilter = startScan,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
            ++cursorOf(cursor).position;
            return sql::resultOf(*cursor->pVtab, [cursor] { cursorOf(cursor).refill(); });
        },
    .xEof =
        [](sqlite3_vtab_cursor* cursor) { return cursorOf(cursor).position == cursorOf(cursor).rows.size() ? 1 : 0; },
    .xColumn = readColumn,
};

} // namespace

void offerLaunchedWithin(const Database& database) {
    if (database.prepare("SELECT 1 FROM pragma_module_list WHERE name = ?").with(kLaunchedWithin).step()) {
        return;
    }
    if (const int code = sqlite3_create_module(database.handle(), kLaunchedWithin, &kAncestryModule,
                                               const_cast<Database*>(&database));
        code != SQLITE_OK) {
        database.throwFailure(code);
    }
    // The table is declared at its first mention, which takes more rights than a user's query has.
    database.execute("SELECT 1 FROM launched_within LIMIT 0");
}

} // namespace wg
