#include "core/formats/foreign_table.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/store/files.h"
#include "core/store/sqlite_header.h"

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

Statement ForeignTable::select(const std::vector<std::string_view>& columns, std::string_view clauses) const {
    if (!exists()) {
        return m_database.prepare("SELECT 1 WHERE 0");
    }
    std::string list;
    for (const std::string_view column : columns) {
        list += list.empty() ? "" : ", ";
        list += m_columns.contains(column) ? fmt::format("\"{}\"", column) : "NULL";
    }
    return m_database.prepare(fmt::format("SELECT {} FROM {} {}", list, m_name, clauses));
}

} // namespace wg
