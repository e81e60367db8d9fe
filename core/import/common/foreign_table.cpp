#include "core/import/common/foreign_table.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/storage/tables/sqlite_header.h"

#include <fmt/format.h>

namespace wg {

bool hasTable(const Database& database, std::string_view table) {
    return database.prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?").with(table).step();
}

void checkDatabaseIsWhole(const std::filesystem::path& path, const std::string& displayName) {
    const std::optional<SqliteHeader> header = SqliteHeader::parse(readHead(path, SqliteHeader::kBytes));
    const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path));
    const auto declaredBytes = header ? static_cast<std::int64_t>(header->declaredBytes) : 0;
    if (!header || bytes < declaredBytes) {
        throw Error("'{}' is truncated: it ends after {}{}. Copy it again from where it was recorded.", displayName,
                    counted(bytes, "byte"), header ? " of " + formatCount(declaredBytes) : "");
    }
}

ForeignTable::ForeignTable(const Database& database, std::string name) : m_database(database), m_name(std::move(name)) {
    if (hasTable(database, m_name)) {
        Statement columns = database.prepare("SELECT name FROM pragma_table_info(?)");
        for (columns.with(m_name); columns.step();) {
            m_columns.emplace(columns.text(0));
        }
    }
}

std::int64_t ForeignTable::approximateRows() const {
    const MaybeInt rows = exists() ? m_database.scalar(fmt::format("SELECT max(rowid) FROM {}", m_name)) : 0;
    return std::clamp<std::int64_t>(rows.value_or(0), 0, std::int64_t{1} << 40);
}

MaybeInt ForeignTable::firstValue(std::string_view column) const {
    return has(column) ? m_database.scalar(fmt::format("SELECT \"{}\" FROM {} LIMIT 1", column, m_name)) : std::nullopt;
}

bool ForeignTable::isIndexedBy(std::string_view key, std::string_view order) const {
    return m_database
        .prepare("SELECT 1 FROM pragma_index_list(?) list, pragma_index_xinfo(list.name) part "
                 "WHERE NOT list.partial AND part.coll = 'BINARY' "
                 "AND (part.seqno = 0 AND part.name = ? OR part.seqno = 1 AND part.name = ?) "
                 "GROUP BY list.name HAVING count(*) = 2")
        .with(m_name, key, order)
        .step();
}

Column ForeignTable::column(std::string_view name) {
    if (!has(name)) {
        return {};
    }
    m_fetched.push_back(fmt::format("\"{}\"", name));
    return {static_cast<int>(m_fetched.size()) - 1};
}

void ForeignTable::forEach(const std::function<void(const ForeignRow&)>& visit) const {
    if (!exists()) {
        return;
    }
    struct Scan {
        const std::function<void(const ForeignRow&)>& visit;
        std::exception_ptr failure;
    } scan{visit};
    // SQLite hands rows to a function faster than it steps through them.
    const auto take = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
        Scan& current = *static_cast<Scan*>(sqlite3_user_data(context));
        try {
            current.visit(ForeignRow(values));
        } catch (...) {
            current.failure = std::current_exception();
            sqlite3_result_error(context, "", 0);
        }
    };
    if (const int code = sqlite3_create_function(m_database.handle(), "wg_take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                                 &scan, take, nullptr, nullptr);
        code != SQLITE_OK) {
        m_database.throwFailure(code);
    }
    try {
        m_database.execute(fmt::format("SELECT 1 FROM {} WHERE wg_take({})", m_name, fmt::join(m_fetched, ", ")));
    } catch (const Error&) {
        std::rethrow_exception(scan.failure ? scan.failure : std::current_exception());
    }
}

} // namespace wg
