#pragma once

#include "core/model/fields.h"
#include "core/storage/tables/sqlite.h"

namespace wg {

/// "WGDB".
inline constexpr std::uint32_t kApplicationId = 0x57474442;
/// Raise it, and migrate, whenever the tables of schema.cpp change. The index has its own version.
inline constexpr std::uint32_t kFormatVersion = 2;

/// The API calls of wg_events that returned neither success nor "not ready". Asked in these words, it has an index.
inline constexpr const char* kIsFailedCall = "value > 0 AND kind BETWEEN 3 AND 4 AND value != 600";

/// Creates the tables of recorded facts and the documented views in an empty database.
void createSchema(const Database& database);

/// Format 2 only adds tables, so a session of format 1 is read as it is, and upgraded when they are needed.
void upgradeSchema(const Database& database);
bool hasMeasurementTables(const Database& database);

/// "grid_x, grid_y, ...".
template <typename T>
std::string columnList() {
    std::string list;
    for (const auto& field : Fields<T>::kAll) {
        list.append(list.empty() ? "" : ", ").append(field.key);
    }
    return list;
}

/// "?, ?, ...".
std::string placeholders(std::size_t count);

template <typename T>
void bindFields(Statement& statement, int firstPosition, const T& record) {
    for (const auto& field : Fields<T>::kAll) {
        statement.bind(firstPosition++, record.*field.member);
    }
}

template <typename T, typename Row>
T readFields(const Row& row, int firstColumn) {
    T record;
    for (const auto& field : Fields<T>::kAll) {
        record.*field.member = row.maybeInteger(firstColumn++);
    }
    return record;
}

} // namespace wg
