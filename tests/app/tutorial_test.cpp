#include "core/base/installation.h"
#include "core/base/text.h"
#include "tests/support/harness.h"

namespace wg::test {
namespace {

/// Runs its `sh` blocks in one shell, as on a machine with no GPU. Each line of a `text` block must be printed.
void expectPageToHold(const fs::path& file) {
    std::istringstream page(readFile(sourceFolder() / "docs" / file));
    std::string script;
    std::vector<std::string> shown;
    std::string block;
    for (std::string line; std::getline(page, line);) {
        if (line.starts_with("```")) {
            block = line.substr(3);
        } else if (block == "sh" && !line.starts_with("warpglass open") && !line.starts_with("warpglass record")) {
            script += replaced(line, "prefix=/usr", "prefix=$0") + '\n';
        } else if (block == "text" && trimmed(line) != "…") {
            shown.emplace_back(trimmed(line));
        }
    }
    const fs::path programs = installation::commandLine().parent_path();
    const Outcome outcome =
        runProgram({"bash", "-ec", script, programs.parent_path()}, {"PATH=" + programs.string() + ":/usr/bin:/bin"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    ASSERT_FALSE(shown.empty());
    for (const std::string& line : shown) {
        EXPECT_THAT(outcome.out, HasSubstr(line));
    }
}

TEST(Tutorial, ItsCommandsRunAndPrintWhatItShows) {
    expectPageToHold("tutorial.md");
}

TEST(Tutorial, OnPyTorchRunsAndPrintsWhatItShows) {
    expectPageToHold("tutorial-pytorch.md");
}

TEST(Tutorial, OnRanksRunsAndPrintsWhatItShows) {
    expectPageToHold("tutorial-ranks.md");
}

} // namespace
} // namespace wg::test
