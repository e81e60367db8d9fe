#pragma once

#include "core/storage/tables/sqlite.h"

#include <variant>
#include <vector>

namespace wg {

/// NULL, or a value of the type that SQLite gave it. A blob is given as hexadecimal text.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;

/// One statement of a user's SQL. It can read the session and nothing else, and can write nowhere.
class Query {
public:
    /// Throws `Error` with SQLite's reason. The connection is the query's alone while it lives.
    Query(const Database& database, std::string_view sql);

    /// No two are alike: a repeated name gets ":1", ":2".
    [[nodiscard]] const std::vector<std::string>& columns() const { return m_columns; }
    /// Empty after the last row.
    std::optional<std::vector<Cell>> next();

private:
    [[noreturn]] void throwFailure(int code) const;

    const Database& m_database;
    /// Takes the query's rights off the connection again.
    std::unique_ptr<sqlite3, void (*)(sqlite3*)> m_rights;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    std::vector<std::string> m_columns;
    bool m_isDone = false;
};

/// As people read it; NULL is empty.
std::string textOf(const Cell& cell);

} // namespace wg
