#pragma once

#include "core/model/fields.h"
#include "core/storage/tables/sqlite.h"

namespace wg {

/// "WGDB".
inline constexpr std::uint32_t kApplicationId = 0x57474442;
/// Raise it, and migrate, whenever the tables of schema.cpp change. The index has its own version.
inline constexpr std::uint32_t kFormatVersion = 3;

/// How many of an event's arguments can be stored beside it instead of in its set.
inline constexpr std::size_t kArgumentSlots = 8;

struct TableDefinition {
    std::string_view name;
    /// The first format that has it.
    std::uint32_t sinceFormat = 1;
    /// What follows its name in CREATE TABLE.
    std::string body;
};

std::vector<TableDefinition> tableDefinitions();

/// The API calls of wg_events that returned neither success nor "not ready". Asked in these words, it has an index.
std::string failedCallCondition();

/// "slot0, slot1, ...".
std::string argumentSlotColumns(std::size_t slots = kArgumentSlots);

/// Creates the tables of recorded facts and the documented views in an empty database.
void createSchema(const Database& database);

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
