#include "tests/fuzz/database_edits.h"

#include "core/storage/tables/sqlite.h"

#include <fmt/format.h>

#include <cstring>
#include <vector>

namespace wg::test {
namespace {

struct Edit {
    std::uint8_t table, column, row, action;
    std::array<std::uint8_t, 8> payload;
};

std::vector<std::string> textsOf(const Database& database, const std::string& sql) {
    std::vector<std::string> texts;
    for (Statement row = database.prepare(sql); row.step();) {
        texts.emplace_back(row.text(0));
    }
    return texts;
}

void applyEdit(const Database& database, const std::string& table, const Edit& edit) {
    const std::vector<std::string> columns =
        textsOf(database, fmt::format("SELECT name FROM pragma_table_info('{}')", table));
    const std::string column = '"' + columns[edit.column % columns.size()] + '"';
    const std::string bytes =
        fmt::format("x'{:02x}'", fmt::join(std::span(edit.payload).subspan(1, 1 + edit.action / 40), ""));
    const std::array<std::string, 5> values{
        fmt::format("{} + {}", column, static_cast<std::int8_t>(edit.payload[0])),
        std::to_string(std::bit_cast<std::int64_t>(edit.payload)), "NULL", bytes,
        fmt::format("CAST(substr({0}, 1, {1}) || {2} || substr({0}, {1} + 1 + length({2})) AS BLOB)", column,
                    edit.payload[0], bytes)};
    // Not by rowid, which some tables lack.
    database.execute(fmt::format("UPDATE OR IGNORE {0} SET {1} = {2} WHERE {1} IS "
                                 "(SELECT {1} FROM {0} LIMIT 1 OFFSET {3} % max((SELECT count(*) FROM {0}), 1))",
                                 table, column, values.at(edit.action % values.size()), edit.row));
}

} // namespace

void editDatabase(const std::filesystem::path& path, std::string_view edits) {
    const Database database(path, Database::Mode::Write);
    database.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF");
    const std::vector<std::string> tables = textsOf(database, "SELECT name FROM sqlite_master WHERE type = 'table'");
    for (Edit edit{}; edits.size() >= sizeof(edit); edits.remove_prefix(sizeof(edit))) {
        std::memcpy(&edit, edits.data(), sizeof(edit));
        applyEdit(database, tables[edit.table % tables.size()], edit);
    }
}

} // namespace wg::test
