#pragma once

#include "core/base/error.h"
#include "core/storage/tables/sqlite.h"

#include <sqlite3.h>

#include <memory>
#include <string>

// For code that works with SQLite's own handles.
namespace wg::sql {

using StatementHandle = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

/// For a statement whose values are passed on as SQLite has them.
inline StatementHandle prepare(const Database& database, const std::string& statement) {
    sqlite3_stmt* handle = nullptr;
    if (const int code = sqlite3_prepare_v2(database.handle(), statement.c_str(), -1, &handle, nullptr);
        code != SQLITE_OK) {
        database.throwFailure(code);
    }
    return {handle, sqlite3_finalize};
}

/// Runs a method of a virtual table. No exception may pass through SQLite.
template <typename Work>
int resultOf(sqlite3_vtab& table, Work work) {
    try {
        work();
        return SQLITE_OK;
    } catch (const Cancelled&) {
        return SQLITE_INTERRUPT;
    } catch (const std::exception& failure) {
        sqlite3_free(table.zErrMsg);
        table.zErrMsg = sqlite3_mprintf("%s", failure.what());
        return SQLITE_ERROR;
    }
}

} // namespace wg::sql
