// The demos and the GPU checks' workloads, as recorded on an H100. Each answer is held against a figure from elsewhere:
// the program's source, what it printed, plain SQL, or a run of its mended twin.
#include "core/base/installation.h"
#include "tests/support/graph_origins.h"
#include "tests/support/harness.h"
#include "tests/support/job_reports.h"
#include "tests/support/tree_rows.h"

namespace wg::test {
namespace {

using job_report::findingsIn;
using job_report::textOf;
using nlohmann::json;
using testing::ContainsRegex;
using testing::Not;

fs::path recording(const std::string& name) {
    return sourceFolder() / "tests/data/h100" / (name + ".wgdb");
}

json analysisOf(std::vector<std::string> words) {
    return job_report::reportOf(std::move(words), "analyze");
}

double numberIn(const fs::path& session, const std::string& sql) {
    return std::stod(query(session, sql));
}

/// It fails once an example's lines have moved, and its demo no longer fits it.
std::string placeInExample(const std::string& file, std::string_view text) {
    return fmt::format("({}:{})", file, lineOf(sourceFolder() / "resources/examples" / file, text));
}

double loopNsOf(const std::string& name) {
    return numberIn(recording(name), "SELECT max(end_ns) - min(start_ns) FROM kernels");
}

double predictedGainNsOf(const json& analysis) {
    return analysis["wall_ns"].get<double>() - analysis["predicted_wall_ns"].get<double>();
}

TEST(OnAnH100, TheNaivePipelineGetsItsPlantedFaults) {
    const json analysis = analysisOf({installation::demoSession()});
    EXPECT_THAT(job_report::columnIn(analysis["findings"], "rule"),
                testing::IsSupersetOf({"pageable_copies", "needless_sync", "copy_overlap"}));
    EXPECT_EQ(analysis["iterations"]["count"], 12);
    EXPECT_EQ(analysis["simulated"], false);
    EXPECT_EQ(analysis["predicted_wall_ns"], nullptr);
}

TEST(OnAnH100, AHandfulOfSamplesIsGivenAsACount) {
    EXPECT_THAT(textOf(findingsIn(analysisOf({installation::demoSession()}), "pageable_copies").at(0)),
                HasSubstr("Of the 3 CPU samples taken during these calls, all are in runNaiveBatch " +
                          placeInExample("pipeline.cpp", "cudaMemcpy(lane.uploaded")));
}

TEST(OnAnH100, PinningSavesWhatThePinnedRunShows) {
    const std::string steadyCopies =
        "SELECT sum(duration_ns) FROM (SELECT duration_ns, rank() OVER (PARTITION BY direction ORDER BY start_ns) AS "
        "batch FROM memcpys) WHERE batch > 1";
    const double gainNs =
        numberIn(installation::demoSession(), steadyCopies) - numberIn(installation::tunedDemoSession(), steadyCopies);
    const json finding = findingsIn(analysisOf({installation::demoSession()}), "pageable_copies").at(0);
    EXPECT_NEAR(finding["saving_ns"].get<double>(), gainNs, 0.2 * gainNs);
}

TEST(OnAnH100, AFasterPageableUploadShortensTheCallThatStagesIt) {
    // The naive loop overlaps nothing, so it gains all that its uploads do.
    const auto uploadsNs = [](int fromBatch) {
        return numberIn(
            installation::demoSession(),
            fmt::format("SELECT sum(duration_ns) FROM (SELECT duration_ns, rank() OVER (ORDER BY start_ns) AS batch "
                        "FROM memcpys WHERE direction = 'HtoD') WHERE batch >= {}",
                        fromBatch));
    };
    const json report = analysisOf({installation::demoSession(), "--what-if", "HtoD=0.5"});
    EXPECT_NEAR(report["wall_ns"].get<double>() - report["predicted_wall_ns"].get<double>(), uploadsNs(1) / 2,
                0.03 * uploadsNs(1));
    EXPECT_NEAR(report["scope"]["ns"].get<double>() - report["predicted_steady_ns"].get<double>(), uploadsNs(2) / 2,
                0.03 * uploadsNs(2));
}

TEST(OnAnH100, ARangeOnTheCriticalPathIsToldFromItsKernel) {
    EXPECT_THAT(warpglass({"analyze", installation::demoSession(), "--top", "20"}).out,
                testing::AllOf(HasSubstr(" scale\n"), HasSubstr(" scale (range)\n")));
}

TEST(OnAnH100, AStartUpThatWasSampledWithNoStackIsNoGainOfAFunction) {
    // Both runs start CUDA in their first allocation.
    ASSERT_GT(numberIn(installation::tunedDemoSession(), "SELECT count(*) FROM samples WHERE stack IS NULL"), 15);
    EXPECT_THAT(
        job_report::reportOf({installation::demoSession(), installation::tunedDemoSession()}, "compare")["functions"],
        testing::IsEmpty());
    EXPECT_THAT(
        job_report::reportOf({installation::tunedDemoSession(), installation::demoSession()}, "compare")["functions"],
        testing::IsEmpty());
}

TEST(OnAnH100, ATinyKernelNeedsMoreWorkAndNotItsCounters) {
    for (const json& finding : findingsIn(analysisOf({installation::demoSession()}), "top_kernel")) {
        EXPECT_THAT(finding["change"].get<std::string>(),
                    HasSubstr(finding["title"] == "Time goes into the kernel scale" ? "more work" : "metrics"));
    }
    EXPECT_THAT(warpglass({"analyze", installation::demoSession()}).out, HasSubstr("more work"));
}

TEST(OnAnH100, TrainingGetsItsPlantedFaultsAtTheirLines) {
    const std::string findings = analysisOf({installation::pyTorchDemoSession()})["findings"].dump();
    for (const std::string_view line : {"torch.tensor(mask_tokens", "softmax(", ".item()"}) {
        EXPECT_THAT(findings, HasSubstr(placeInExample("train.py", line))) << line;
    }
}

TEST(OnAnH100, TheShareOfThePeakLeavesTheWarmUpOut) {
    const double stepNs = numberIn(installation::pyTorchDemoSession(),
                                   "SELECT (max(end_ns) - min(end_ns)) / (count(*) - 1) FROM ranges WHERE name LIKE "
                                   "'Optimizer.step%'");
    const json step = job_report::reportOf({installation::pyTorchDemoSession()}, "tree")["step"];
    EXPECT_EQ(step["iterations"], 11);
    EXPECT_NEAR(step["wall_ns"].get<double>(), stepNs, 0.02 * stepNs);
}

TEST(OnAnH100, TheSlowRankIsNamedAtItsLine) {
    const json job = job_report::reportOf({installation::ranksDemoSession()});
    EXPECT_THAT(textOf(job_report::stragglerIn(job)),
                HasSubstr("Rank 3 keeps the others waiting: it spends longer in count_words " +
                          placeInExample("ranks.py", "zlib.crc32")));
    EXPECT_THAT(job["findings"].at(0).dump(), HasSubstr("collectives of a group of 4 ranks"));
    EXPECT_THAT(job["clocks"].get<std::string>(), Not(HasSubstr("suggest")));
}

TEST(OnAnH100, NcclsProbesForKernelsAreNoProblem) {
    const fs::path job = installation::ranksDemoSession();
    ASSERT_GT(numberIn(job, "SELECT count(*) FROM api_calls WHERE return_code = 209"), 0);
    EXPECT_THAT(warpglass({"summary", job}).out, Not(HasSubstr("Failed calls")));
}

TEST(OnAnH100, OnlyTheSummaryRepeatsTheRoutineNotes) {
    EXPECT_EQ(warpglass({"analyze", installation::demoSession()}).err, "");
    EXPECT_THAT(warpglass({"summary", installation::demoSession()}).err,
                testing::AllOf(HasSubstr("CUPTI version 130001"), HasSubstr("never freed 32.00 MiB")));
}

TEST(OnAnH100, RanksThatTakeTurnsOnOneGpuAreMatchedInOrder) {
    const Outcome outcome = warpglass({"collectives", recording("nccl")});
    EXPECT_THAT(outcome.out, HasSubstr("2 ranks, with 5 collectives"));
    EXPECT_THAT(outcome.out, Not(testing::AnyOf(HasSubstr("could not be matched"), HasSubstr("suggest"))));
    EXPECT_THAT(warpglass({"collectives", recording("nccl"), "--format", "csv"}).out,
                ContainsRegex(R"((,AllReduce,[01],[0-9]+,[0-9]+,4194304,[0-9.e+]+,"\[0,1\]",.*){5})"));
}

TEST(OnAnH100, ReportsSayWhoseGpuEachFigureIsInTheOrderOfRanks) {
    EXPECT_THAT(warpglass({"summary", installation::ranksDemoSession()}).out,
                ContainsRegex("for rank 0\n.*for rank 1\n.*for rank 2\n.*221.7 ms for rank 3\n"));
    EXPECT_THAT(warpglass({"analyze", installation::ranksDemoSession()}).out,
                HasSubstr("Rank 0, GPU 0; Rank 1, GPU 0; Rank 2, GPU 0; Rank 3, GPU 0"));
}

TEST(OnAnH100, APredictedGainComesTrueWhereTheBottleneckMoves) {
    const std::string kernelNs = "SELECT avg(duration_ns) FROM kernels";
    const double factor = numberIn(recording("fast"), kernelNs) / numberIn(recording("slow"), kernelNs);
    const json analysis = analysisOf({recording("slow"), "--what-if", fmt::format("spin={}", factor)});
    EXPECT_NEAR(loopNsOf("slow") - predictedGainNsOf(analysis), loopNsOf("fast"), 0.05 * loopNsOf("fast"));
}

TEST(OnAnH100, ASlowFunctionIsTheFirstFindingAndItsGainComesTrue) {
    const json analysis = analysisOf({recording("starved"), "--what-if", "prepareSlowly=0"});
    EXPECT_THAT(analysis["findings"].at(0)["title"].get<std::string>(), HasSubstr("prepareSlowly (workloads.cu:"));
    const double gainNs = loopNsOf("starved") - loopNsOf("fed");
    EXPECT_NEAR(predictedGainNsOf(analysis), gainNs, 0.05 * gainNs);
}

TEST(OnAnH100, ReplayedKernelsLeadToTheirCapture) {
    EXPECT_EQ(replaysInTree(recording("graph-in-ranges")), "first|3;second|3");
    const json tree = job_report::reportOf({recording("pytorch-layers"), "--by", "module,pass"}, "tree");
    EXPECT_GT(rowAt(tree, "Sequential/Linear/backward")["gpu_ns"], 0);
    EXPECT_GT(tree["replayed_ns"], 0);
    EXPECT_EQ(tree["replayed_attributed_ns"], tree["replayed_ns"]);
}

TEST(OnAnH100, CountersAndSamplesFindTheStridedLoad) {
    EXPECT_THAT(warpglass({"metrics", recording("counters")}).out, HasSubstr("Uncoalesced global memory access"));
    EXPECT_THAT(warpglass({"metrics", recording("samples")}).out,
                ContainsRegex("99\\.[0-9]% of samples +workloads.cu:29 [^\n]*// the hot line"));
}

} // namespace
} // namespace wg::test
