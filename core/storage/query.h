#pragma once

#include "core/storage/tables/sqlite.h"

#include <deque>
#include <variant>
#include <vector>

namespace wg {

class SessionReader;

namespace sql {
class IndexedViews;
struct Tuning;
} // namespace sql

/// NULL, or a value of the type that SQLite gave it. A blob is given as hexadecimal text.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

/// One statement of a user's SQL. It can read the session and nothing else, and can write nowhere.
class Query {
public:
    /// What gives its rows.
    enum class Method : std::uint8_t { PlainViews, Index, NameTotals };

    /// Reads the plain views, as `sqlite3` would. Throws `Error` with SQLite's reason. The connection is the query's
    /// alone while it lives.
    Query(const Database& database, std::string_view sql);
    /// Gives the same rows, from the index where that is faster.
    Query(SessionReader& reader, std::string_view sql);
    Query(SessionReader& reader, std::string_view sql, const sql::Tuning& tuning);
    Query(const Query&) = delete;
    ~Query();

    [[nodiscard]] Method method() const { return m_method; }
    /// No two are alike: a repeated name gets ":1", ":2".
    [[nodiscard]] const std::vector<std::string>& columns() const { return m_columns; }
    /// Empty after the last row.
    std::optional<std::vector<Cell>> next();

private:
    /// False if the plain views are to answer.
    bool tryIndex(SessionReader& reader, const sql::Tuning& tuning);
    std::optional<std::vector<Cell>> step();
    [[noreturn]] void throwFailure(int code) const;

    const Database& m_database;
    /// Removing them takes rights, so they outlive `m_rights`.
    std::unique_ptr<sql::IndexedViews> m_indexedViews;
    /// Takes the query's rights off the connection again.
    std::unique_ptr<sqlite3, void (*)(sqlite3*)> m_rights;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    std::vector<std::string> m_columns;
    /// Read while the index was on trial.
    std::deque<std::vector<Cell>> m_heldRows;
    Method m_method = Method::PlainViews;
    bool m_isDone = false;
};

/// As people read it; NULL is empty.
std::string textOf(const Cell& cell);

} // namespace wg
