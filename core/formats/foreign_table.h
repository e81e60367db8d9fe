#pragma once

#include "core/formats/foreign_row.h"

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
    [[nodiscard]] const std::string& name() const { return m_name; }
    /// From the last row id, so it costs no scan.
    [[nodiscard]] std::int64_t approximateRows() const;
    [[nodiscard]] MaybeInt firstValue(std::string_view column) const;
    /// Visits these columns of each row; an absent table has none. No other statement may be unfinished.
    void forEach(const std::vector<std::string_view>& columns,
                 const std::function<void(const ForeignRow&)>& visit) const;

private:
    const Database& m_database;
    std::string m_name;
    std::set<std::string, std::less<>> m_columns;
};

} // namespace wg
