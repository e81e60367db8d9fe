// Jobs that really run, with a slow function on one rank.
#include "tests/support/job_reports.h"
#include "tests/support/mpi_family.h"
#include "tests/support/torch_python.h"

#include <fmt/format.h>

namespace wg::test {
namespace {

using namespace job_report;

class MpiStraggler : public WithEachMpi {
protected:
    const fs::path source = sourceFolder() / "tests/support/mpi_straggler.c";

    void expectRankAndLineIn(const fs::path& input) const {
        const json finding = reportOf({input}, "analyze")["findings"].at(0);
        EXPECT_THAT(finding["title"].get<std::string>(),
                    testing::StartsWith("Rank 2 keeps the others waiting: it spends longer in rebuild_index"));
        EXPECT_EQ(finding["line"], lineOf(source, "the slow line"));
        const json report = reportOf({input});
        EXPECT_EQ(report["unmatched"], 0);
        EXPECT_EQ(report["steps"], 20);
        // A barrier, and in each step an all-reduce and three messages.
        EXPECT_EQ(report["collectives"].size(), 1 + 20 * 4);
        for (const json& rank : report["ranks"]) {
            EXPECT_EQ(rank["clock_offset_ns"], 0);
        }
    }
};

TEST_P(MpiStraggler, IsNamedWithItsLineWhenTheLauncherIsRecorded) {
    GetParam().compile(source, "ring");
    std::vector<std::string> words{"record", "-q", "--trace", "cpu,mpi", "-o", "job.wgdb", "--"};
    std::ranges::move(GetParam().launch(3, {"./ring", "2"}), std::back_inserter(words));
    ASSERT_EQ(warpglass(words).status, 0);
    expectRankAndLineIn("job.wgdb");
}

TEST_P(MpiStraggler, IsNamedWithItsLineInAFolderOfRanks) {
    GetParam().compile(source, "ring");
    fs::create_directory("ranks");
    const std::string output = fmt::format("ranks/run.%q{{{}}}.wgdb", GetParam().rankVariable);
    const Outcome outcome = runProgram(GetParam().launch(
        3, {installation::commandLine(), "record", "-q", "--trace", "cpu,mpi", "-o", output, "--", "./ring", "2"}));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expectRankAndLineIn("ranks");
}

INSTANTIATE_TEST_SUITE_P(Each, MpiStraggler, testing::ValuesIn(kMpiFamilies), testing::PrintToStringParamName());

TEST(GlooStraggler, IsNamedWithItsFunctionFromPyTorchsOwnTraces) {
    if (const std::string obstacle = torchObstacle(); !obstacle.empty()) {
        GTEST_SKIP() << obstacle;
    }
    fs::create_directory("traces");
    const Outcome outcome = runProgram({torchPython(), sourceFolder() / "tests/collector/pytorch/uneven_ranks.py"},
                                       {"GLOO_SOCKET_IFNAME=lo"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const json report = reportOf({"traces"});
    EXPECT_THAT(report["findings"].at(0)["title"].get<std::string>(),
                testing::StartsWith("Rank 1 keeps the others waiting: it spends longer in augment (uneven_ranks.py:"));
    ASSERT_EQ(report["collectives"].size(), 10);
    EXPECT_EQ(report["collectives"][5]["bytes"], 4000);
}

} // namespace
} // namespace wg::test
