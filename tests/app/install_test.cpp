// What `cmake --install` leaves, used from another place.
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/run/debug/source_files.h"
#include "tests/support/harness.h"

namespace wg::test {
namespace {

const fs::path kBuild = installation::commandLine().parent_path().parent_path();

TEST(Install, FindsItsPartsAfterAMoveAndThroughALink) {
    const Outcome installed = runProgram({CMAKE_COMMAND, "--install", kBuild, "--prefix", fs::absolute("first")});
    ASSERT_EQ(installed.status, 0) << installed.err;
    fs::rename("first", "moved here");
    fs::create_symlink("moved here/bin/warpglass", "link");
    EXPECT_THAT(runProgram({"./link", "summary", "moved here/share/warpglass/demo.wgdb"}).out, HasSubstr("smooth"));
    if (fs::exists(installation::collector())) {
        const Outcome recorded = runProgram({"./link", "record", "-o", "run.wgdb", "--", "sh", "-c",
                                             R"(echo "$CUDA_INJECTION64_PATH"; "$0" kill)", testPart("nvtx-program")});
        EXPECT_THAT(recorded.out, HasSubstr("/moved here/lib/warpglass/"));
        EXPECT_EQ(query("run.wgdb", "SELECT name FROM ranges"), "finished");
        EXPECT_EQ(runProgram({"./link", "doctor"}).out.substr(0, 80), warpglass({"doctor"}).out.substr(0, 80));
    }
    if (fs::exists(installation::window())) {
        const Outcome opened = runProgram({"./link"}, {"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="});
        EXPECT_THAT(opened.err, HasSubstr("warpglass-gui: There is no display"));
    }
}

TEST(Install, HasTheSourceOfExamplesThatWereBuiltElsewhere) {
    if (!fs::exists(installation::example())) {
        GTEST_SKIP() << "this build has no examples";
    }
    for (const fs::directory_entry& file : fs::directory_iterator(sourceFolder() / "resources/examples")) {
        EXPECT_EQ(sourceTextOf("/gone/resources/examples" / file.path().filename()), readFile(file)) << file;
    }
    EXPECT_EQ(sourceTextOf("/gone/bugs.cu"), "");
}

TEST(Help, EveryCommandHasAnExampleAndAllOfItsOptionsInTheManPage) {
    const std::string page = replaced(readFile(kBuild / "share/man/man1/warpglass.1"), "\\-", "-");
    std::istringstream overview(warpglass({"--help"}).out);
    int commands = 0;
    for (std::string line; std::getline(overview, line) && line != "Subcommands:";) {
    }
    for (std::string line; std::getline(overview, line) && !line.empty(); ++commands) {
        const std::string name = line.substr(2, line.find(' ', 2) - 2);
        const std::string help = warpglass({name, "--help"}).out;
        EXPECT_THAT(help, HasSubstr("\n  warpglass " + name));
        const std::size_t start = page.find(".SS " + name);
        ASSERT_NE(start, std::string::npos) << name;
        const std::string section = page.substr(start, page.find("\n.S", start) - start);
        for (std::size_t at = 0; (at = help.find("\n  --", at + 1)) != std::string::npos;) {
            EXPECT_THAT(section, HasSubstr(help.substr(at + 3, help.find_first_of(" ,{\n", at + 3) - at - 3)));
        }
    }
    EXPECT_EQ(commands, 18);
}

TEST(Completion, OffersCommandsOptionsAndChoicesButLeavesTheProgramsOwnWordsAlone) {
    const auto offered = [](const std::string& words) {
        return runProgram({"bash", "-c",
                           R"(source "$0"; read -ra COMP_WORDS <<<"warpglass $1"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                              _warpglass warpglass "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[@]}")",
                           kBuild / "share/bash-completion/completions/warpglass", words})
            .out;
    };
    EXPECT_EQ(offered("d"), "debug doctor");
    EXPECT_EQ(offered("record --launch"), "--launch-skip --launch-count");
    EXPECT_EQ(offered("check --tool r"), "racecheck");
    EXPECT_EQ(offered("record -- ./app --launch"), "");
}

} // namespace
} // namespace wg::test
