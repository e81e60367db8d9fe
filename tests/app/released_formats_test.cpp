// The files in tests/data were written by released versions, and must never be made anew.
#include "core/base/text.h"
#include "tests/support/detailed_session.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;

json printed(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    return json::parse(warpglass(arguments).out);
}

TEST(FormatOne, OpensWholeAndUnchanged) {
    fs::copy_file(sourceFolder() / "tests/data/format-1.wgdb", "old.wgdb");
    const std::string before = readFile("old.wgdb");
    EXPECT_EQ(summaryOf("old.wgdb")["totals"], json::parse(readFile(sourceFolder() / "tests/data/format-1.json")));
    EXPECT_EQ(printed({"metrics", "old.wgdb"})["kernels"].at(0)["occupancy"]["theoretical_percent"], 100);
    EXPECT_EQ(query("old.wgdb", "SELECT count(*) FROM metrics"), "0");
    ASSERT_EQ(warpglass({"import", "old.wgdb", "-o", "new.wgdb"}).status, 0);
    EXPECT_EQ(warpglass({"trace", "new.wgdb"}).out, warpglass({"trace", "old.wgdb"}).out);
    EXPECT_EQ(readFile("old.wgdb"), before);
}

TEST(FormatOne, HasEveryViewOfANewSession) {
    writeDetailedSession("new.wgdb");
    for (const std::string& view :
         split(query("new.wgdb", "SELECT name FROM sqlite_master WHERE type = 'view'"), ';')) {
        const auto headerIn = [&](const fs::path& file) {
            return warpglass({"query", file, fmt::format("SELECT * FROM {} LIMIT 0", view), "--format", "csv"}).out;
        };
        EXPECT_NE(headerIn("new.wgdb"), "") << view;
        EXPECT_EQ(headerIn(sourceFolder() / "tests/data/format-1.wgdb"), headerIn("new.wgdb")) << view;
    }
}

/// NAME.json has the rows of each view of NAME.wgdb, as Python's sqlite3 read them.
void expectEveryRowAlsoThroughAnImport(const std::string& name) {
    fs::copy_file(sourceFolder() / "tests/data" / (name + ".wgdb"), "old.wgdb");
    const std::string before = readFile("old.wgdb");
    ASSERT_EQ(warpglass({"import", "old.wgdb", "-o", "new.wgdb"}).status, 0);
    const json views = json::parse(readFile(sourceFolder() / "tests/data" / (name + ".json")));
    for (const auto& view : views.items()) {
        // Later versions may add columns.
        std::string columns;
        for (const auto& cell : view.value().at(0).items()) {
            columns += fmt::format("{}\"{}\"", columns.empty() ? "" : ", ", cell.key());
        }
        for (const char* file : {"old.wgdb", "new.wgdb"}) {
            EXPECT_EQ(printed({"query", file, fmt::format("SELECT {} FROM {}", columns, view.key())})["rows"],
                      view.value())
                << file << ' ' << view.key();
        }
    }
    EXPECT_THAT(warpglass({"metrics", "old.wgdb"}).out, HasSubstr("const float loaded"));
    EXPECT_EQ(readFile("old.wgdb"), before);
}

TEST(FormatTwo, KeepsEveryRowOfEveryViewAlsoThroughAnImport) {
    expectEveryRowAlsoThroughAnImport("format-2");
}

TEST(FormatThree, KeepsEveryRowOfEveryViewAlsoThroughAnImport) {
    expectEveryRowAlsoThroughAnImport("format-3");
}

} // namespace
} // namespace wg::test
