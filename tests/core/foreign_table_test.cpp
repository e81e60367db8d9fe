#include "core/import/common/foreign_table.h"
#include "core/import/common/page_scan.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

#include <random>

namespace wg::test {
namespace {

const std::vector<std::string> kColumns{"a", "b", "c", "d"};

/// Each value in each form that an importer may ask for.
std::vector<std::string> readAsImporters(const fs::path& file) {
    const Database database(file, Database::Mode::ReadForeign);
    ForeignTable table(database, "t");
    std::vector<Column> columns;
    std::ranges::transform(kColumns, std::back_inserter(columns), [&](const auto& name) { return table.column(name); });
    std::vector<std::string> values;
    table.forEach([&](const ForeignRow& row) {
        for (const Column column : columns) {
            values.push_back(fmt::format("{} {} {} {}", row.isNull(column), row.maybeInteger(column).value_or(0),
                                         row.maybeReal(column).value_or(0), row.text(column)));
        }
    });
    return values;
}

std::vector<std::string> readBySqlite(const fs::path& file) {
    const Database database(file, Database::Mode::Read);
    std::vector<std::string> values;
    for (Statement row = database.prepare("SELECT a, b, c, d FROM t NOT INDEXED"); row.step();) {
        for (int column = 0; column < row.columns(); ++column) {
            const bool isNull = row.isNull(column);
            const std::int64_t integer = row.integer(column);
            const double real = row.real(column);
            values.push_back(fmt::format("{} {} {} {}", isNull, integer, real, row.text(column)));
        }
    }
    return values;
}

bool isReadFromPages(const fs::path& file) {
    return scanPages(Database(file, Database::Mode::ReadForeign), "t", 0, [](const ForeignRow&) {});
}

std::string randomSqlValue(std::mt19937_64& random) {
    const std::int64_t number = static_cast<std::int64_t>(random()) >> (random() % 64);
    switch (random() % 8) {
    case 0: return "NULL";
    case 1: return fmt::format("{}.5", number);
    case 2: return fmt::format("' {}e{}x'", number, random() % 3);
    case 3: return fmt::format("printf('%.{}c{}', 'x')", random() % (random() % 8 == 0 ? 9000 : 600), number);
    case 4: return fmt::format("x'31{:04x}'", random() % 65536);
    default: return std::to_string(number);
    }
}

/// Its rows are inserted out of order, some are deleted, and the older ones lack the last column.
void writeRandomTable(const fs::path& file, std::uint64_t seed, int rows) {
    std::mt19937_64 random(seed);
    const std::array types{"", "INT", "REAL", "TEXT", "BLOB", "NUMERIC", "DOUBLE", "FLOATING POINT"};
    const auto type = [&] { return types.at(random() % types.size()); };
    const std::array keys{"INTEGER PRIMARY KEY", "INTEGER PRIMARY KEY DESC", "INT PRIMARY KEY", "INTEGER"};
    std::string sql = fmt::format("PRAGMA page_size = {}; BEGIN; CREATE TABLE t(a {}, unread, b {}, c {});",
                                  512 << (random() % 8), type(), keys.at(random() % keys.size()), type());
    const auto insert = [&](bool hasLastColumn) {
        for (int row = 0; row < rows / 2; ++row) {
            sql += fmt::format("INSERT OR IGNORE INTO t VALUES ({}, {}, {}, {}{});", randomSqlValue(random),
                               randomSqlValue(random), static_cast<std::int64_t>(random()) >> (random() % 56),
                               randomSqlValue(random), hasLastColumn ? ", " + randomSqlValue(random) : "");
        }
    };
    insert(false);
    sql += fmt::format("DELETE FROM t WHERE b % 5 = 0; ALTER TABLE t ADD d {};", type());
    insert(true);
    fs::remove(file);
    Database(file, Database::Mode::Write).execute(sql + "COMMIT");
}

TEST(ForeignTable, PagesGiveWhatSqliteGives) {
    EXPECT_TRUE(rc::check([] {
        writeRandomTable("file", pickBelow(std::uint64_t{1} << 32U), pickBelow(600));
        RC_ASSERT(isReadFromPages("file"));
        RC_ASSERT(readAsImporters("file") == readBySqlite("file"));
    }));
}

TEST(ForeignTable, WhatOnlySqliteKnowsIsLeftToIt) {
    const std::string rows = "INSERT INTO t(a, b, c) VALUES (1, 'two', 3.5), (-70000, NULL, '12');";
    for (const std::string& sql : {
             "CREATE TABLE t(a PRIMARY KEY, b, c, d) WITHOUT ROWID;" + rows,
             "CREATE TABLE t(a, b, c);" + rows + "ALTER TABLE t ADD d DEFAULT 7",
             "CREATE TABLE t(twice AS (a * 2), a, b, c, d);" + rows,
             std::string("PRAGMA encoding = 'UTF-16'; CREATE TABLE t(a, b, c, d); INSERT INTO t VALUES (1, 'é', 3, 4)"),
         }) {
        fs::remove("file");
        Database("file", Database::Mode::Write).execute(sql);
        EXPECT_FALSE(isReadFromPages("file")) << sql;
        EXPECT_EQ(readAsImporters("file"), readBySqlite("file")) << sql;
    }
}

TEST(ForeignTable, APageThatHoldsItselfIsDamage) {
    constexpr std::size_t kPageBytes = 512;
    Database("file", Database::Mode::Write)
        .execute("PRAGMA page_size = 512; CREATE TABLE t(a, b, c, d); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL "
                 "SELECT i + 1 FROM n LIMIT 500) INSERT INTO t SELECT i, i, i, i FROM n");
    std::string bytes = readFile("file");
    // The root is page 2, and names its last child after eight bytes.
    bytes.replace(kPageBytes + 8, 4, std::string_view("\0\0\0\2", 4));
    writeFile("file", bytes);
    EXPECT_THAT(errorOf([] { readAsImporters("file"); }), HasSubstr("'file' is damaged"));
}

TEST(ForeignTable, ChangedBytesGiveRowsOrAreDamage) {
    std::mt19937_64 random(1);
    int refusals = 0;
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        writeRandomTable("sound", seed, 100);
        const std::string sound = readFile("sound");
        const auto pageBytes =
            static_cast<std::size_t>(*Database("sound", Database::Mode::Read).scalar("PRAGMA page_size"));
        for (int round = 0; round < 100; ++round) {
            std::string bytes = sound;
            for (int change = 0; change < 8; ++change) {
                const std::size_t page = 1 + random() % (sound.size() / pageBytes - 1);
                bytes[page * pageBytes + random() % (change == 0 ? 24 : pageBytes)] = static_cast<char>(random());
            }
            writeFile("file", bytes);
            if (const std::string error = errorOf([] { readAsImporters("file"); }); error != "no error") {
                EXPECT_THAT(error, HasSubstr("'file' is damaged"));
                ++refusals;
            }
        }
    }
    EXPECT_GT(refusals, 50);
}

} // namespace
} // namespace wg::test
