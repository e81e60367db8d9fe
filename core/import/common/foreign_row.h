#pragma once

#include "core/storage/tables/sqlite.h"

#include <sqlite3.h>

namespace wg {

/// A column's place in the rows of the `ForeignTable` that gave it out, so that its name is looked up only once.
struct Column {
    static constexpr int kAbsent = -1;

    int position = kAbsent;
};

/// One row of a `ForeignTable`, valid while it is visited. A column that the table lacks reads as NULL.
class ForeignRow {
public:
    explicit ForeignRow(sqlite3_value** values) : m_values(values) {}

    [[nodiscard]] bool isNull(Column column) const {
        return column.position == Column::kAbsent || sqlite3_value_type(m_values[column.position]) == SQLITE_NULL;
    }
    [[nodiscard]] std::int64_t integer(Column column) const {
        return column.position == Column::kAbsent ? 0 : sqlite3_value_int64(m_values[column.position]);
    }
    [[nodiscard]] MaybeInt maybeInteger(Column column) const {
        const std::int64_t number = integer(column);
        return number == 0 && isNull(column) ? std::nullopt : MaybeInt(number);
    }
    /// 32-bit ids are stored signed.
    [[nodiscard]] std::uint32_t uint32(Column column) const { return static_cast<std::uint32_t>(integer(column)); }
    [[nodiscard]] std::optional<double> maybeReal(Column column) const {
        return isNull(column) ? std::nullopt : std::optional(sqlite3_value_double(m_values[column.position]));
    }
    [[nodiscard]] std::string_view text(Column column) const {
        const Bytes bytes = blob(column);
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
    [[nodiscard]] Bytes blob(Column column) const {
        if (column.position == Column::kAbsent) {
            return {};
        }
        sqlite3_value* value = m_values[column.position];
        const void* data = sqlite3_value_blob(value);
        return {static_cast<const std::uint8_t*>(data),
                data == nullptr ? 0 : static_cast<std::size_t>(sqlite3_value_bytes(value))};
    }

private:
    sqlite3_value** m_values;
};

} // namespace wg
