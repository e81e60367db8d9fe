#pragma once

#include "core/base/progress.h"
#include "core/import/common/foreign_row.h"

#include <functional>
#include <set>
#include <vector>

namespace wg {

bool hasTable(const Database& database, std::string_view table);

/// Throws `Error` if an SQLite file is shorter than its header says.
void checkDatabaseIsWhole(const std::filesystem::path& path, const std::string& displayName);

/// A table of another tool, which has other columns in every version and may be absent altogether.
class ForeignTable {
public:
    ForeignTable(const Database& database, std::string name);

    [[nodiscard]] bool exists() const { return !m_columns.empty(); }
    [[nodiscard]] bool has(std::string_view column) const { return std::ranges::count(m_columns, column) > 0; }
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// From the last row id, so it costs no scan.
    [[nodiscard]] std::int64_t approximateRows() const;
    [[nodiscard]] MaybeInt firstValue(std::string_view column) const;
    /// Whether an index finds the rows with one value of `key`, sorted by `order`.
    [[nodiscard]] bool isIndexedBy(std::string_view key, std::string_view order) const;

    /// Has `forEach` fetch this column.
    Column column(std::string_view name);
    /// An absent table has no rows.
    void forEach(const std::function<void(const ForeignRow&)>& visit) const;

private:
    [[nodiscard]] std::size_t fetchedWidth() const { return m_fetched.empty() ? 0 : *m_fetched.rbegin() + 1; }
    void forEachBySql(const std::function<void(const ForeignRow&)>& visit) const;

    const Database& m_database;
    std::string m_name;
    std::vector<std::string> m_columns;
    /// Their positions.
    std::set<std::size_t> m_fetched;
};

/// Reads a file's tables of events, reporting progress through all of them.
class CountedRows {
public:
    CountedRows(const Database& database, const std::vector<std::string>& tables, const Progress& progress)
        : m_progress(progress) {
        for (const std::string& name : tables) {
            m_total += ForeignTable(database, name).approximateRows();
        }
        progress(Stage::Reading, 0);
    }

    [[nodiscard]] std::int64_t total() const { return m_total; }

    template <typename Visit>
    void forEach(const ForeignTable& table, Visit visit) {
        forEachUncounted(table, [&](const ForeignRow& row) {
            ++m_done;
            visit(row);
        });
    }

    /// For a pass that is no part of the total, but may be long enough to be cancelled.
    template <typename Visit>
    void forEachUncounted(const ForeignTable& table, Visit visit) {
        table.forEach([&](const ForeignRow& row) {
            if (++m_visited % kRowsBetweenReports == 0) {
                m_progress(Stage::Reading, std::min(shareOf(m_done, m_total), 1.0));
            }
            visit(row);
        });
    }

private:
    static constexpr std::int64_t kRowsBetweenReports = 16384;

    const Progress& m_progress;
    std::int64_t m_total = 0;
    std::int64_t m_done = 0;
    std::int64_t m_visited = 0;
};

} // namespace wg
