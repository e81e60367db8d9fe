#include "core/import/common/foreign_table.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/import/common/page_scan.h"
#include "core/storage/tables/sqlite_header.h"

#include <fmt/format.h>

namespace wg {
namespace {

/// The next column says whether it is text, which alone is to be turned into UTF-8.
StoredValue storedValueOf(const Statement& row, int column, std::uint64_t& storage) {
    if (row.isNull(column)) {
        return {};
    }
    if (row.isInteger(column)) {
        return StoredValue::ofNumber(StoredValue::kInteger, static_cast<std::uint64_t>(row.integer(column)), storage);
    }
    if (row.isReal(column)) {
        return StoredValue::ofNumber(StoredValue::kReal, std::bit_cast<std::uint64_t>(row.real(column)), storage);
    }
    if (row.integer(column + 1) != 0) {
        const std::string_view text = row.text(column);
        return {StoredValue::kEmptyBlob + 1 + 2 * text.size(), reinterpret_cast<const std::uint8_t*>(text.data())};
    }
    const Bytes bytes = row.blob(column);
    return {StoredValue::kEmptyBlob + 2 * bytes.size(), bytes.data()};
}

} // namespace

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
            m_columns.emplace_back(columns.text(0));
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
    const auto found = std::ranges::find(m_columns, name);
    if (found == m_columns.end()) {
        return {};
    }
    const auto position = static_cast<std::size_t>(found - m_columns.begin());
    m_fetched.insert(position);
    return {static_cast<int>(position)};
}

void ForeignTable::forEach(const std::function<void(const ForeignRow&)>& visit) const {
    if (exists() && !scanPages(m_database, m_name, fetchedWidth(), visit)) {
        forEachBySql(visit);
    }
}

void ForeignTable::forEachBySql(const std::function<void(const ForeignRow&)>& visit) const {
    std::string select = "SELECT NULL";
    for (const std::size_t position : m_fetched) {
        select += fmt::format(R"(, "{0}", typeof("{0}") = 'text')", m_columns[position]);
    }
    std::vector<StoredValue> values(fetchedWidth());
    std::vector<std::uint64_t> numbers(values.size());
    ForeignRow row(m_database);
    for (Statement source = m_database.prepare(fmt::format("{} FROM {}", select, m_name)); source.step();) {
        for (int column = 1; const std::size_t position : m_fetched) {
            values[position] = storedValueOf(source, column, numbers[position]);
            column += 2;
        }
        row.moveTo(values.data());
        visit(row);
    }
}

} // namespace wg
