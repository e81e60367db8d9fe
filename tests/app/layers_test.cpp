// The check that CI runs on the includes.
#include "tests/support/harness.h"

namespace wg::test {
namespace {

TEST(Layers, TheCheckNamesEachDependencyThatPointsTheWrongWay) {
    for (const char* folder : {"core/base", "core/model", "core/storage", "core/attic", "ui"}) {
        fs::create_directories(folder);
    }
    writeFile("core/CMakeLists.txt", "set(rooms base model storage)");
    writeFile("core/storage/fine.cpp", "#include \"core/base/text.h\"\n\"SELECT 1 FROM wg_events\"");
    const std::vector<std::string> check{"python3", sourceFolder() / ".ci/check_includes.py", "."};
    EXPECT_EQ(runProgram(check).status, 0);

    writeFile("core/base/upward.h", "\n#include \"core/model/event.h\"");
    writeFile("core/model/qt.cpp", "#include <QString>");
    writeFile("core/attic/stray.h", "");
    writeFile("ui/sql.cpp", "\"SELECT 1 FROM wg_events\"");
    const Outcome outcome = runProgram(check);
    EXPECT_EQ(outcome.status, 1);
    for (const char* fault :
         {"core/base/upward.h:2", "core/model/qt.cpp:1", "core/attic/stray.h", "ui/sql.cpp:1", "4 faults"}) {
        EXPECT_THAT(outcome.out, HasSubstr(fault));
    }
}

} // namespace
} // namespace wg::test
