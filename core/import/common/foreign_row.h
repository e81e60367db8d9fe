#pragma once

#include "core/storage/tables/sqlite.h"

#include <sqlite3.h>

namespace wg {

/// One row of a `ForeignTable`, valid while it is visited. A column that the table lacks reads as NULL.
class ForeignRow {
public:
    /// `positions` says where in `values` each column is, or -1.
    ForeignRow(sqlite3_value** values, std::span<const int> positions) : m_values(values), m_positions(positions) {}

    [[nodiscard]] std::int64_t integer(int column) const {
        sqlite3_value* value = valueOf(column);
        return value == nullptr ? 0 : sqlite3_value_int64(value);
    }
    [[nodiscard]] MaybeInt maybeInteger(int column) const {
        const std::int64_t number = integer(column);
        const bool isNull =
            number == 0 && (valueOf(column) == nullptr || sqlite3_value_type(valueOf(column)) == SQLITE_NULL);
        return isNull ? std::nullopt : MaybeInt(number);
    }
    /// 32-bit ids are stored signed.
    [[nodiscard]] std::uint32_t uint32(int column) const { return static_cast<std::uint32_t>(integer(column)); }
    /// From the first two columns.
    [[nodiscard]] TimeSpan span() const { return {integer(0), integer(1)}; }
    [[nodiscard]] std::string_view text(int column) const {
        const Bytes bytes = blob(column);
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
    [[nodiscard]] Bytes blob(int column) const {
        sqlite3_value* value = valueOf(column);
        const void* data = value == nullptr ? nullptr : sqlite3_value_blob(value);
        return {static_cast<const std::uint8_t*>(data),
                data == nullptr ? 0 : static_cast<std::size_t>(sqlite3_value_bytes(value))};
    }

private:
    [[nodiscard]] sqlite3_value* valueOf(int column) const {
        const int position = m_positions[static_cast<std::size_t>(column)];
        return position < 0 ? nullptr : m_values[position];
    }

    sqlite3_value** m_values;
    std::span<const int> m_positions;
};

} // namespace wg
