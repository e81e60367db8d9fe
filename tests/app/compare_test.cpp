#include "core/base/installation.h"
#include "core/base/text.h"
#include "tests/support/harness.h"
#include "tests/support/loop_sessions.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::Not;

json compared(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"compare", "--format", "json"});
    const Outcome outcome = warpglass(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
}

/// "name status;name status".
std::string statusesOf(const json& rows) {
    std::string text;
    for (const json& row : rows) {
        text += fmt::format("{}{} {}", text.empty() ? "" : ";", row.value("short_name", row["name"]).get<std::string>(),
                            row["status"].get<std::string>());
    }
    return text;
}

class Compare : public testing::Test {
protected:
    json run(std::vector<std::string> options = {}) const {
        writeLoopSession("a", base);
        writeLoopSession("b", next);
        options.insert(options.begin(), {"a", "b"});
        return compared(options);
    }
    static int gate(const std::string& percent) {
        return warpglass({"compare", "a", "b", "--fail-on-regression", percent}).status;
    }

    LoopProgram base;
    LoopProgram next;
};

TEST_F(Compare, SplitsAChangeIntoMoreCallsAndSlowerCalls) {
    next.kernels[0] = {"gemm(float*)", 90'000, 2, 128};
    next.hostNs = 10'000;
    const json result = run();
    EXPECT_EQ(result["verdict"], "regression");
    EXPECT_EQ(statusesOf(result["kernels"]), "gemm slower;relu unchanged");
    const json& gemm = result["kernels"][0];
    EXPECT_EQ(gemm["delta_ns"], 1'200'000);
    EXPECT_EQ(gemm["from_calls_ns"], 600'000);
    EXPECT_EQ(gemm["from_duration_ns"], 600'000);
    EXPECT_EQ(gemm["launch_changes"], json::parse(R"([{"what": "registers", "base": "32", "new": "128"},
                                                      {"what": "occupancy", "base": "100.0%", "new": "25.0%"}])"));
    EXPECT_EQ(result["waterfall"]["steps"], json::parse(R"x([
        {"name": "gemm(float*)", "kind": "kernel", "delta_ns": 1200000},
        {"name": "Idle: Launch overhead", "kind": "idle", "cause": "idle_launch_overhead", "delta_ns": -90000},
        {"name": "Idle: Host code", "kind": "idle", "cause": "idle_host_code", "delta_ns": -10000}])x"));
    EXPECT_EQ(run({"--by", "relu"})["verdict"], "unchanged");
    expectRefusal({"compare", "a", "b", "--by", "rleu"}, "relu");
}

TEST_F(Compare, SaysWhyAStepIsNotItsRowsChange) {
    // The tuned demo's copies overlap its kernels.
    EXPECT_THAT(warpglass({"compare", installation::demoSession(), installation::tunedDemoSession()}).out,
                HasSubstr("With overlapping GPU work counted once, the largest part is GPU idle time under "
                          "'Start-up and set-up' (−65.45 ms), then Memcpy HtoD (−15.00 ms)."));
}

TEST_F(Compare, TheGateGoesByItsOwnPercentage) {
    next.hostNs += 3000;
    EXPECT_EQ(run()["verdict"], "unchanged");
    EXPECT_EQ(gate("5"), 0);
    EXPECT_EQ(gate("2"), 1);
    EXPECT_EQ(warpglass({"compare", "a", "b", "--min-effect", "10", "--fail-on-regression", "2"}).status, 1);
    EXPECT_EQ(run({"--min-effect", "2"})["verdict"], "regression");
    EXPECT_EQ(run({"--min-effect", "2", "--by", "gpu"})["verdict"], "unchanged");
    for (const std::string percent : {"-1", "nan", "five"}) {
        expectRefusal({"compare", "a", "b", "--fail-on-regression=" + percent}, "not a percentage");
    }
}

TEST_F(Compare, ABrokenRunNeverPassesTheGate) {
    next.info.complete = false;
    EXPECT_EQ(run()["flags"], json({"incomplete"}));
    EXPECT_EQ(gate("5"), 2);
    next = {.hostNs = 90'000, .info = {.exitStatus = 1}};
    EXPECT_EQ(run()["flags"], json({"failed_run"}));
    EXPECT_EQ(gate("5"), 2);
    for (const std::vector<LoopProgram::Kernel>& kernels : {std::vector<LoopProgram::Kernel>(), {{"other", 10}}}) {
        next = {kernels};
        EXPECT_EQ(run()["verdict"], "not_comparable");
        EXPECT_EQ(gate("5"), 2);
    }
    EXPECT_EQ(run({"--by", "step"})["verdict"], "improvement");
    next = {};
    EXPECT_EQ(run({"--new-from", "100s"})["verdict"], "not_comparable");
}

TEST_F(Compare, ADamagedTraceIsFlaggedAndARangeGoesBeforeAnOperatorOfItsName) {
    const std::string namesakes =
        R"({"ph":"X","cat":"user_annotation","name":"same","pid":1,"tid":9,"ts":1700000000000010,"dur":9},)"
        R"({"ph":"X","cat":"cpu_op","name":"same","pid":1,"tid":9,"ts":1700000000000011,"dur":5},)";
    writeFile("a", pyTorchTrace(namesakes));
    writeFile("b", pyTorchTrace(namesakes + "\n{\"ph\": ]]] },\n" + kernelEvent("gemm")));
    EXPECT_THAT(compared({"a", "b"})["flags"].dump(), HasSubstr("lost_records"));
    EXPECT_EQ(compared({"a", "a", "--by", "same"})["judged"]["base_ns"], 9000);
}

TEST_F(Compare, FlagsOtherEquipment) {
    base.info.driverVersion = "570.1";
    next = {.gpu = "Other GPU", .info = {.driverVersion = "580.2"}};
    EXPECT_EQ(run()["flags"], json({"different_gpus", "different_drivers"}));
    EXPECT_EQ(gate("5"), 0);
}

TEST_F(Compare, GoesPerIterationWhenTheirNumbersDiffer) {
    for (const std::string range : {"step", "ProfilerStep#{}", ""}) {
        for (const bool runsAhead : {false, true}) {
            SCOPED_TRACE(range);
            base = {.turns = 10, .range = range, .setUpNs = 5'000'000, .runsAhead = runsAhead};
            next = base;
            next.turns = 25;
            json result = run();
            EXPECT_EQ(result["per_iteration"], true);
            EXPECT_EQ(result["new"]["iterations"], 25);
            EXPECT_EQ(result["flags"], json({"different_iterations"}));
            EXPECT_EQ(result["judged"]["base_ns"], runsAhead ? 80'000 : 100'000);
            EXPECT_EQ(result["judged"]["delta_ns"], 0);
            EXPECT_EQ(statusesOf(result["kernels"]), "gemm unchanged;relu unchanged");
            EXPECT_EQ(result["ranges"].size(), range.empty() ? 0 : 1);
            result = run({"--per", "run"});
            EXPECT_EQ(result["verdict"], "regression");
            EXPECT_EQ(result["flags"], json({"different_launch_counts"}));
        }
    }
}

TEST_F(Compare, SmallerGridsOrALoneKernelAreNotMoreIterations) {
    base.range = "";
    next = {{{"gemm(float*)", 30'000, 1, 32, 32}, {"relu(float*)", 10'000, 1, 32, 32}}, 20, 10'000, ""};
    EXPECT_EQ(run()["per_iteration"], false);
    base.kernels.pop_back();
    next = base;
    next.turns = 20;
    EXPECT_EQ(run()["verdict"], "regression");
}

TEST_F(Compare, KeepsToAPartOfEachRun) {
    next.coldStartNs = 900'000;
    next.setUpNs = 300'000;
    EXPECT_EQ(run()["verdict"], "regression");
    EXPECT_EQ(run({"--range", "step"})["judged"]["delta_ns"], 900'000);
    EXPECT_EQ(run({"--warm-up", "1"})["judged"]["new_ns"], 900'000);
    EXPECT_EQ(run({"--base-warm-up", "100us", "--new-warm-up", "1ms"})["judged"]["delta_ns"], 0);
    EXPECT_EQ(run({"--base-from", "101us", "--new-from", "1.3ms"})["kernels"][0]["new_calls"], 9);
    expectRefusal({"compare", "a", "b", "--range", "stpe"}, "The nearest: step");
    expectRefusal({"compare", "a", "b", "--warm-up", "10"}, "has 10 iterations");
    expectRefusal({"compare", "a", "b", "--warm-up", "soon"}, "not a time");
}

TEST_F(Compare, ARangeTakesTheWorkThatItLaunchedHoweverLateThatRuns) {
    base = next = {.range = "turn {}", .runsAhead = true};
    const json result = run({"--range", "turn 7"});
    EXPECT_EQ(result["judged"]["base_ns"], 80'000);
    EXPECT_EQ(result["kernels"][0]["base_calls"], 1);
    EXPECT_EQ(result["api_calls"][0]["base_calls"], 2);
}

TEST_F(Compare, SuggestsPairsAndTakesOrders) {
    base.kernels = {
        {"void gemm<16>(float*)", 60'000}, {"relu(float*)", 20'000}, {"scan_naive(int*)", 9000}, {"fill(int*)", 10, 3}};
    next.kernels = {
        {"void gemm<32>(float*)", 30'000}, {"relu(float*)", 20'000}, {"scan_tiled(int*)", 8000}, {"sort(int*)", 20, 2}};
    const json suggested = run()["suggested_pairs"];
    ASSERT_EQ(suggested.size(), 2);
    EXPECT_EQ(suggested[0]["new"], "void gemm<32>(float*)");
    EXPECT_EQ(suggested[1]["new"], "scan_tiled(int*)");
    EXPECT_EQ(statusesOf(run({"--pair-suggested", "--pair", "fill=sort"})["kernels"]),
              "gemm faster;scan_tiled faster;sort slower;relu unchanged");
    EXPECT_THAT(statusesOf(run({"--pair-suggested", "--unpair", "relu"})["kernels"]),
                HasSubstr("relu added;relu removed"));
    expectRefusal({"compare", "a", "b", "--pair", "fil=sort"}, "The nearest: fill");
    expectRefusal({"compare", "a", "b", "--pair", "fill"}, "BASE=NEW");
}

TEST_F(Compare, RepeatsTellNoiseFromChange) {
    const auto verdictOf = [&](const std::vector<std::int64_t>& baseNs, const std::vector<std::int64_t>& nextNs) {
        std::vector<std::string> words;
        for (const auto& [option, durationsNs] : {std::pair("--base", baseNs), {"--new", nextNs}}) {
            words.emplace_back(option);
            for (const std::int64_t ns : durationsNs) {
                base.kernels[0].durationNs = ns;
                writeLoopSession(words.emplace_back(std::to_string(words.size())), base);
            }
        }
        const json result = compared(words);
        EXPECT_EQ(result["evidence"], "repeats");
        return result["verdict"];
    };
    // Every launch within a run takes the same time, so pooling launches would call both a certain change.
    EXPECT_EQ(verdictOf({50'000, 60'000, 70'000}, {58'000, 68'000, 78'000}), "unchanged");
    EXPECT_EQ(verdictOf({60'000, 60'100, 60'200}, {62'000, 62'100, 62'200}), "regression");
    expectRefusal({"compare", "--base", "1", "1", "--new", "2"}, "named twice");
    expectRefusal({"compare", "1"}, "Name two files");
}

TEST_F(Compare, MixesFormatsAndGoesByKernelTimeWithoutATimeline) {
    writeNvprofFile("run.nvvp");
    writeFile("metrics.csv", ncuDetails());
    writeFile("faster.csv", replaced(replaced(ncuDetails(), "373.40", "100.00"), "saxpy", "axpy2"));
    json result = compared({"run.nvvp", "metrics.csv"});
    EXPECT_EQ(result["judged"]["subject"], "Kernel time");
    EXPECT_EQ(statusesOf(result["kernels"]), "saxpy slower");
    EXPECT_EQ(compared({"run.nvvp", "metrics.csv", "--by", "wall"})["verdict"], "not_comparable");
    result = compared({"metrics.csv", "faster.csv"});
    EXPECT_EQ(result["verdict"], "improvement");
    EXPECT_EQ(result["kernels"][0]["metrics"]["gpu__time_duration.sum"]["status"], "lower");
    EXPECT_EQ(result["kernels"][0]["metrics"]["gpc__cycles_elapsed.max"]["status"], "unchanged");
}

TEST_F(Compare, NamesStayTextInEveryFormat) {
    base.kernels[0].name = next.kernels[0].name = "=a|b <img> @you `c`\n\x1b";
    run();
    const auto printed = [](const std::string& format) {
        return warpglass({"compare", "a", "b", "--format", format}).out;
    };
    EXPECT_THAT(printed("markdown"), HasSubstr(R"(| =a\|b \<img\> @&#8203;you \`c\`\\x0a\\x1b |)"));
    EXPECT_THAT(printed("csv"), HasSubstr("'=a|b"));
    EXPECT_THAT(printed("table"), Not(HasSubstr("\x1b")));
}

class RealPairs : public testing::Test {
protected:
    void SetUp() override {
        if (traces.empty()) {
            GTEST_SKIP() << "../shared/traces is absent";
        }
    }

    fs::path traces = sharedTraces();
};

TEST_F(RealPairs, TheSolverGainedInIdleTimeAndThenInNccl) {
    const fs::path before = traces / "nvprof/solver-before-p100.nvvp";
    const fs::path after = traces / "nvprof/solver-after-p100.nvvp";
    const json result = compared({before, after});
    EXPECT_EQ(result["verdict"], "improvement");
    EXPECT_EQ(result["waterfall"]["steps"][0]["cause"], "idle_synchronisation");
    EXPECT_EQ(result["waterfall"]["steps"][1]["cause"], "idle_startup");
    EXPECT_THAT(statusesOf(result["kernels"]), testing::StartsWith("ncclDevKernel_SendRecv faster"));
    EXPECT_EQ(warpglass({"compare", after, before, "--fail-on-regression", "5"}).status, 1);
    EXPECT_EQ(compared({after, after})["verdict"], "unchanged");
}

TEST_F(RealPairs, LoaderWorkersSaveIdleTime) {
    const json result =
        compared({traces / "kineto/resnet50-workers0-v100.json.gz", traces / "kineto/resnet50-workers4-v100.json.gz"});
    EXPECT_EQ(result["verdict"], "improvement");
    EXPECT_EQ(result["waterfall"]["steps"][0]["cause"], "idle_host_code");
    EXPECT_THAT(result["explanation"].get<std::string>(), Not(HasSubstr(", then ")));
    // The GPU idles for 0.352 s in the loader that has no workers.
    EXPECT_NEAR(result["waterfall"]["steps"][0]["delta_ns"].get<double>(), -0.35e9, 0.03e9);
}

TEST_F(RealPairs, CounterFilesCompareMetricsAndCutTracesAreFlagged) {
    const json gemm = compared({traces / "ncu/gemm-naive-rtx5070.csv", traces / "ncu/gemm-tiled-rtx5070.csv"});
    EXPECT_EQ(gemm["verdict"], "regression");
    EXPECT_GT(gemm["kernels"][0]["metrics"].size(), 5);
    EXPECT_THAT(
        compared({traces / "nsys/training-before-2gpu.sqlite", traces / "nsys/training-after-2gpu.sqlite"})["warnings"]
            .dump(),
        HasSubstr("launch counts"));
}

} // namespace
} // namespace wg::test
