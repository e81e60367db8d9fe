#pragma once

#include "core/base/progress.h"
#include "core/import/common/foreign_row.h"

#include <functional>
#include <set>
#include <vector>

namespace wg {

using Columns = std::vector<std::string_view>;

bool hasTable(const Database& database, std::string_view table);

/// Throws `Error` if an SQLite file is shorter than its header says.
void checkDatabaseIsWhole(const std::filesystem::path& path, const std::string& displayName);

/// A table of another tool, which has other columns in every version and may be absent altogether.
class ForeignTable {
public:
    ForeignTable(const Database& database, std::string name);

    [[nodiscard]] bool exists() const { return !m_columns.empty(); }
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// From the last row id, so it costs no scan.
    [[nodiscard]] std::int64_t approximateRows() const;
    [[nodiscard]] MaybeInt firstValue(std::string_view column) const;
    /// Visits these columns of each row; an absent table has none. No other statement may be unfinished.
    void forEach(const Columns& columns, const std::function<void(const ForeignRow&)>& visit) const;

private:
    const Database& m_database;
    std::string m_name;
    std::set<std::string, std::less<>> m_columns;
};

/// Reads a file's tables of events, reporting progress through all of them.
class CountedRows {
public:
    template <typename Names = Columns>
    CountedRows(const Database& database, const Names& tables, const Progress& progress)
        : m_database(database), m_progress(progress) {
        for (const auto& name : tables) {
            m_total += ForeignTable(database, std::string(name)).approximateRows();
        }
        progress(Stage::Reading, 0);
    }

    [[nodiscard]] std::int64_t total() const { return m_total; }

    template <typename Visit>
    void forEach(std::string_view table, const Columns& columns, Visit visit) {
        ForeignTable(m_database, std::string(table)).forEach(columns, [&](const ForeignRow& row) {
            if (++m_done % kRowsBetweenReports == 0) {
                m_progress(Stage::Reading, std::min(shareOf(m_done, m_total), 1.0));
            }
            visit(row);
        });
    }

private:
    static constexpr std::int64_t kRowsBetweenReports = 16384;

    const Database& m_database;
    const Progress& m_progress;
    std::int64_t m_total = 0;
    std::int64_t m_done = 0;
};

} // namespace wg
