#include "core/storage/query.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/launched_within.h"
#include "core/storage/sql/indexed_views.h"
#include "core/storage/sql/name_totals.h"
#include "core/storage/tables/page_checksums.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace wg {
namespace {

int allowOnlyReading(void* /*user*/, int action, const char* subject, const char* /*detail*/, const char* /*schema*/,
                     const char* /*view*/) {
    // SQLite asks to update its schema table when it first uses a function that returns a table.
    const bool isAllowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
                           action == SQLITE_RECURSIVE ||
                           (action == SQLITE_UPDATE && std::string_view(subject) == "sqlite_master") ||
                           (action == SQLITE_PRAGMA && sqlite3_stricmp(subject, "table_info") == 0);
    return isAllowed ? SQLITE_OK : SQLITE_DENY;
}

void takeRights(sqlite3* handle) {
    sqlite3_set_authorizer(handle, nullptr, nullptr);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

Cell cellOf(sqlite3_stmt* row, int column) {
    const int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL) {
        return {};
    }
    if (type == SQLITE_INTEGER) {
        return std::int64_t{sqlite3_column_int64(row, column)};
    }
    if (type == SQLITE_FLOAT) {
        return sqlite3_column_double(row, column);
    }
    const auto* data = static_cast<const std::uint8_t*>(sqlite3_column_blob(row, column));
    const Bytes bytes(data, static_cast<std::size_t>(sqlite3_column_bytes(row, column)));
    return type == SQLITE_BLOB ? fmt::format("{:02x}", fmt::join(bytes, ""))
                               : validUtf8(std::string(bytes.begin(), bytes.end()));
}

std::size_t bytesOf(const std::vector<Cell>& row) {
    std::size_t bytes = row.size() * sizeof(Cell);
    for (const Cell& cell : row) {
        const auto* text = std::get_if<std::string>(&cell);
        bytes += text == nullptr ? 0 : text->size();
    }
    return bytes;
}

} // namespace

Query::Query(const Database& database, std::string_view sql)
    : m_database(database), m_rights(database.handle(), takeRights), m_statement(nullptr, sqlite3_finalize) {
    offerLaunchedWithin(database);
    sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 1, nullptr);
    sqlite3_set_authorizer(database.handle(), allowOnlyReading, nullptr);
    const std::string text(sql);
    for (const char* rest = text.c_str(); *rest != '\0';) {
        sqlite3_stmt* statement = nullptr;
        if (const int code = sqlite3_prepare_v2(database.handle(), rest, -1, &statement, &rest); code != SQLITE_OK) {
            throwFailure(code);
        }
        // Null for a comment.
        if (statement != nullptr && std::exchange(m_statement, {statement, sqlite3_finalize})) {
            throw Error("Give one SQL statement at a time.");
        }
    }
    if (!m_statement) {
        throw Error("The query is empty. Try: SELECT name, duration_ns FROM kernels LIMIT 10");
    }
    if (sqlite3_stmt_readonly(m_statement.get()) == 0) {
        throwFailure(SQLITE_AUTH);
    }
    for (int column = 0; column < sqlite3_column_count(m_statement.get()); ++column) {
        const std::string given = validUtf8(sqlite3_column_name(m_statement.get(), column));
        std::string name = given;
        for (int repeat = 1; std::ranges::count(m_columns, name) > 0; ++repeat) {
            name = fmt::format("{}:{}", given, repeat);
        }
        m_columns.push_back(name);
    }
}

Query::Query(SessionReader& reader, std::string_view sql) : Query(reader, sql, sql::Tuning()) {}

Query::Query(SessionReader& reader, std::string_view sql, const sql::Tuning& tuning) : Query(reader.database(), sql) {
    // After another program's change, the index may no longer fit the events.
    if (!hasPageChecksums(m_database.handle()) || sqlite3_stmt_isexplain(m_statement.get()) != 0) {
        return;
    }
    const std::string statement = sqlite3_sql(m_statement.get());
    if (tryIndex(reader, tuning)) {
        return;
    }
    m_statement.reset();
    sqlite3_set_authorizer(m_database.handle(), nullptr, nullptr);
    m_indexedViews.reset();
    m_heldRows.clear();
    m_method = Method::PlainViews;
    m_isDone = false;
    sqlite3_set_authorizer(m_database.handle(), allowOnlyReading, nullptr);
    m_statement = sql::prepare(m_database, statement);
}

Query::~Query() = default;

bool Query::tryIndex(SessionReader& reader, const sql::Tuning& tuning) try {
    const std::string given = sqlite3_sql(m_statement.get());
    sqlite3_set_authorizer(m_database.handle(), nullptr, nullptr);
    const std::vector<sql::EventView> views = sql::eventViewsIn(given, m_database, reader.session());
    if (views.empty()) {
        return false;
    }
    const std::string statement = sql::withNameTotals(given, views, m_database, reader.session());
    m_method = statement == given ? Method::Index : Method::NameTotals;
    m_indexedViews = std::make_unique<sql::IndexedViews>(m_database, reader.session(), views, tuning);
    if (!m_indexedViews->offerFor(statement)) {
        m_indexedViews.reset();
        if (m_method == Method::Index) {
            return false;
        }
    }
    sqlite3_set_authorizer(m_database.handle(), allowOnlyReading, nullptr);
    m_statement = sql::prepare(m_database, statement);
    if (!m_indexedViews) {
        return true;
    }
    sql::IndexTrial& trial = m_indexedViews->trial();
    for (std::size_t bytes = 0; m_heldRows.size() < tuning.trialRows || trial.mayTurnCostly();) {
        std::optional<std::vector<Cell>> row = step();
        if (!row) {
            break;
        }
        bytes += bytesOf(*row);
        m_heldRows.push_back(std::move(*row));
        if (bytes > tuning.trialBytes) {
            trial.giveUpIf(!trial.hasProvedCheap() && tuning.weighsCosts);
            break;
        }
    }
    trial.close();
    return true;
} catch (const Error&) {
    // The plain views need no index, so they also get past damage to it. A fault of the statement shows there again.
    return false;
}

std::optional<std::vector<Cell>> Query::next() {
    if (m_heldRows.empty()) {
        return step();
    }
    std::vector<Cell> row = std::move(m_heldRows.front());
    m_heldRows.pop_front();
    return row;
}

std::optional<std::vector<Cell>> Query::step() {
    const int code = m_isDone ? SQLITE_DONE : sqlite3_step(m_statement.get());
    m_isDone = code != SQLITE_ROW;
    if (code == SQLITE_DONE) {
        return std::nullopt;
    }
    if (code != SQLITE_ROW) {
        throwFailure(code);
    }
    std::vector<Cell> row;
    row.reserve(m_columns.size());
    for (int column = 0; column < std::ssize(m_columns); ++column) {
        row.push_back(cellOf(m_statement.get(), column));
    }
    return row;
}

void Query::throwFailure(int code) const {
    const std::string_view reason = sqlite3_errmsg(m_database.handle());
    if (code == SQLITE_AUTH || reason.starts_with("cannot modify")) {
        throw Error("Queries are read-only: use SELECT.");
    }
    if (code != SQLITE_ERROR) {
        m_database.throwFailure(code);
    }
    throw Error("The query failed: {}.{}", reason,
                reason.starts_with("no such table")
                    ? " The main views are kernels, memcpys, memsets, api_calls, ranges and operators."
                    : "");
}

std::string textOf(const Cell& cell) {
    return std::visit(
        []<typename Value>(const Value& value) {
            if constexpr (std::is_same_v<Value, std::monostate>) {
                return std::string();
            } else {
                return fmt::format("{}", value);
            }
        },
        cell);
}

} // namespace wg
