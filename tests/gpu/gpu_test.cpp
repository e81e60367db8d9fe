#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/base/tools.h"
#include "resources/examples/pipeline_shape.h"
#include "tests/gpu/gpu_fixture.h"
#include "tests/support/graph_origins.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

TEST_F(Gpu, TheDoctorFindsTheGpuAndTheExamplesCodeForIt) {
    const std::string checks = warpglass({"doctor", installation::example(), "--format", "csv"}).out;
    for (const std::string passed : {"driver,ok", "gpu,ok", "cupti,ok", "architecture,ok", "line_info,ok"}) {
        EXPECT_THAT(checks, HasSubstr(passed));
    }
}

TEST_F(Gpu, TheNaiveExampleHasItsExactCounts) {
    EXPECT_THAT(record("naive", {"--", installation::example(), "naive"}), HasSubstr("is correct"));
    const int kernels = pipeline::kBatches * (pipeline::kSlices + 2);
    EXPECT_EQ(rows("SELECT count(*), count(DISTINCT name) FROM kernels"), fmt::format("{}|3", kernels));
    EXPECT_EQ(rows("SELECT count(*) FROM memsets"), "1");
    expectExampleCopies("pageable");
    // GPU times are interpolated onto the host's clock, hence the slack.
    EXPECT_EQ(rows("SELECT count(DISTINCT k.id) FROM kernels k JOIN api_calls c USING (correlation) WHERE k.start_ns > "
                   "c.start_ns - 100000"),
              std::to_string(kernels));
    EXPECT_EQ(rows("SELECT min(multiprocessors > 0 AND name != '') FROM devices"), "1");
}

TEST_F(Gpu, APredictedGainComesTrueWhereTheBottleneckMoves) {
    const auto timesOf = [this](const std::string& mode) {
        record(mode, {"--", testPart("gpu-workloads"), mode});
        return std::pair(std::stod(rows("SELECT max(end_ns) - min(start_ns) FROM kernels")),
                         std::stod(rows("SELECT avg(duration_ns) FROM kernels")));
    };
    const auto [fastLoopNs, fastKernelNs] = timesOf("fast");
    const auto [slowLoopNs, slowKernelNs] = timesOf("slow");
    const auto result = nlohmann::json::parse(warpglass({"analyze", session(), "--format", "json", "--what-if",
                                                         fmt::format("spin={}", fastKernelNs / slowKernelNs)})
                                                  .out);
    EXPECT_NEAR(slowLoopNs - result["wall_ns"].get<double>() + result["predicted_wall_ns"].get<double>(), fastLoopNs,
                0.05 * fastLoopNs);
}

TEST_F(Gpu, ASlowFunctionBetweenLaunchesIsTheFirstFindingAndItsGainComesTrue) {
    const auto loopNs = [this] { return std::stod(rows("SELECT max(end_ns) - min(start_ns) FROM kernels")); };
    record("fed", {"--", testPart("gpu-workloads"), "fed"});
    const double fedNs = loopNs();
    const std::string line = record("starved", {"--", testPart("gpu-workloads"), "starved"});
    const auto result = nlohmann::json::parse(
        warpglass({"analyze", session(), "--format", "json", "--what-if", "prepareSlowly=0"}).out);
    EXPECT_THAT(result["findings"].at(0)["title"], HasSubstr("prepareSlowly (workloads.cu:" + line + ")"));
    const double gainNs = result["wall_ns"].get<double>() - result["predicted_wall_ns"].get<double>();
    EXPECT_NEAR(gainNs, loopNs() - fedNs, 0.05 * gainNs);
}

TEST_F(Gpu, TheNaiveExampleGetsItsPlantedFaults) {
    record("faults", {"--", installation::example(), "naive"});
    // Without the driver's start-up, beside which the faults may each be under 1% of the run.
    warpglass({"export", session(), "-fo", "loop.wgdb", "--from", rows("SELECT min(start_ns) FROM memcpys") + "ns"});
    const std::string findings = warpglass({"analyze", "loop.wgdb", "--format", "csv"}).out;
    for (const std::string fault : {"pageable_copies", "needless_sync", "copy_overlap", "Give each launch more work"}) {
        EXPECT_THAT(findings, HasSubstr(fault));
    }
}

TEST_F(Gpu, TheTunedExampleHasItsExactCounts) {
    EXPECT_THAT(record("tuned", {"--", installation::example(), "tuned"}), HasSubstr("is correct"));
    EXPECT_EQ(rows("SELECT count(*), count(DISTINCT stream) FROM kernels"),
              fmt::format("{}|2", pipeline::kBatches * 3));
    expectExampleCopies("pinned");
}

TEST_F(Gpu, AKernelsDurationAgreesWithCudaEvents) {
    const double byEventsNs = std::stod(record("timed", {"--", testPart("gpu-workloads"), "timed"}));
    EXPECT_NEAR(std::stod(rows("SELECT duration_ns FROM kernels WHERE grid_x = 2")), byEventsNs, byEventsNs * 0.02);
}

TEST_F(Gpu, ExitWithoutProfilerStopKeepsEverything) {
    record("abandon", {"--", testPart("gpu-workloads"), "abandon"});
    EXPECT_EQ(rows("SELECT count(*) FROM kernels"), "1000");
}

TEST_F(Gpu, AProgramThatEndsOnALongKernelKeepsIt) {
    record("last", {"--", testPart("gpu-workloads"), "last"});
    // A billion cycles, at under 4 GHz.
    EXPECT_EQ(rows("SELECT grid_x, duration_ns > 250e6 FROM kernels ORDER BY 1"), "1|0;2|1");
    EXPECT_EQ(rows("SELECT count(*) FROM syncs"), "1");
}

TEST_F(Gpu, AHungKernelCannotHangTheExit) {
    const Outcome outcome =
        warpglass({"record", "-fo", kept("hung.wgdb"), "--timeout", "60", "--", testPart("gpu-workloads"), "hung"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(warningsOf(kept("hung.wgdb")), HasSubstr("gpu_busy_at_exit"));
    EXPECT_EQ(query(kept("hung.wgdb"), "SELECT grid_x FROM kernels"), "1");
}

TEST_F(Gpu, APollIsNoWaitAndAnEventHasItsStream) {
    record("event", {"--", testPart("gpu-workloads"), "event"});
    EXPECT_EQ(rows("SELECT count(*) FROM api_calls WHERE name IN ('cuKernelGetName', 'cudaGetDevice')"), "0");
    EXPECT_EQ(
        rows("SELECT DISTINCT c.name FROM syncs s JOIN api_calls c USING (correlation) WHERE c.api = 'runtime' AND "
             "s.name != 'Event record' ORDER BY 1"),
        "cudaDeviceSynchronize;cudaEventSynchronize");
    if (rows("SELECT count(*) FROM diagnostics WHERE message GLOB 'CUPTI version 2[6-8],*'") == "1") {
        GTEST_SKIP() << "CUPTI 12.8 and 12.9 record events only at a cost";
    }
    EXPECT_EQ(rows("SELECT grid_x FROM syncs s JOIN kernels USING (stream) WHERE s.name = 'Event record'"), "1");
}

TEST_F(Gpu, EachNodeOfAGraphIsRecordedAtEachReplay) {
    record("graph", {"--", testPart("gpu-workloads"), "graph"});
    EXPECT_EQ(rows("SELECT count(*), count(DISTINCT graph_node), count(DISTINCT correlation) FROM kernels"), "15|3|5");
}

TEST_F(Gpu, EachReplayedKernelLeadsToTheRangeOfItsCapture) {
    record("graph-in-ranges", {"--", testPart("gpu-workloads"), "graph-in-ranges"});
    const std::string nodes = rows(withGraphOrigins() + "SELECT node, original FROM nodes");
    EXPECT_EQ(rows(replaysByCapturingRange()), "first|1|3;second|2|3")
        << "marks: " << nodes << "\nkernels: " << rows("SELECT DISTINCT graph_node FROM kernels");
    EXPECT_EQ(rows(withGraphOrigins() + "SELECT count(*) FROM nodes WHERE original IS NULL"), "2") << nodes;
    EXPECT_EQ(replaysInTree(session()), "first|3;second|3") << nodes;
}

TEST_F(Gpu, OnlyTheProfiledWindowIsKept) {
    record("window", {"--profile-from-start", "off", "--", testPart("gpu-workloads"), "window"});
    EXPECT_EQ(rows("SELECT grid_x FROM kernels"), "2");
}

TEST_F(Gpu, TenMetricsAgreeWithNsightCompute) {
    const std::string metrics =
        "gpu__time_duration.sum,smsp__inst_executed.sum,sm__warps_active.avg.pct_of_peak_sustained_active,dram__bytes."
        "sum,"
        "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum,l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum,"
        "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum,lts__t_sectors_srcunit_tex_op_read.sum,"
        "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum,smsp__sass_average_data_bytes_per_sector_mem_global_op_ld."
        "pct";
    if (!measure("counters", "--metrics=" + metrics)) {
        GTEST_SKIP() << "the driver refuses the counters";
    }
    EXPECT_EQ(rows("SELECT value FROM metrics WHERE metric LIKE '%fadd%' AND event IS NOT NULL"),
              std::to_string(16 << 22));
    const fs::path ncu = findCudaTool("ncu");
    if (ncu.empty()) {
        GTEST_SKIP() << "ncu is not on PATH";
    }
    writeFile("ncu.csv",
              runProgram({ncu, "--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base",
                          "--metrics", metrics, testPart("gpu-workloads"), "gather"})
                  .out);
    ASSERT_EQ(warpglass({"import", "ncu.csv", "-o", "ncu.wgdb"}).status, 0);
    for (const std::string& metric : split(metrics, ',')) {
        const std::string sql = fmt::format("SELECT value FROM metrics WHERE metric = '{}'", metric);
        const double theirs = std::stod(query("ncu.wgdb", sql));
        EXPECT_NEAR(std::stod(rows(sql)), theirs, theirs * 0.05) << metric;
    }
}

TEST_F(Gpu, EachLaunchOfSeveralKernelsHasItsOwnKnownCount) {
    if (!measure("counts", "--metrics=smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", "counted")) {
        GTEST_SKIP() << "the driver refuses the counters";
    }
    EXPECT_EQ(rows("SELECT count(*), count(DISTINCT name) FROM kernels"), "9|3");
    const std::string counts = rows("SELECT CAST(value AS INT) FROM kernels k LEFT JOIN metrics m ON m.event = k.id "
                                    "AND metric LIKE '%fadd%' ORDER BY k.correlation") +
                               ';';
    // The program ran twice.
    EXPECT_EQ(printed(), counts + counts);
}

TEST_F(Gpu, AnExitWhileSamplingNeitherCrashesNorLosesSamples) {
    if (!measure("exit-while-sampling", "--pc-sampling", "gather-and-exit")) {
        GTEST_SKIP() << "the driver refuses the counters";
    }
    EXPECT_EQ(rows("SELECT count(DISTINCT name) FROM pc_samples"), "2");
}

TEST_F(Gpu, AnExitWithSamplingEnabledAndAHungKernelEnds) {
    const fs::path session = kept("hung-while-sampling.wgdb");
    const Outcome outcome = warpglass({"record", "-fo", session, "--timeout", "90", "--pc-sampling", "--kernels",
                                       "gather", "--", testPart("gpu-workloads"), "gather-and-hang"});
    if (warningsOf(session).find("metrics_refused") != std::string::npos) {
        GTEST_SKIP() << "the driver refuses the counters";
    }
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(warningsOf(session), HasSubstr("gpu_busy_at_exit"));
    EXPECT_EQ(query(session, "SELECT count(DISTINCT name) FROM pc_samples"), "1");
}

TEST_F(Gpu, SamplingFindsThePlantedHotLine) {
    if (!measure("samples", "--pc-sampling")) {
        GTEST_SKIP() << "the driver refuses the counters";
    }
    EXPECT_EQ(rows("SELECT line, reason FROM pc_samples GROUP BY 1, 2 ORDER BY sum(samples) DESC LIMIT 1"),
              "29|long_scoreboard");
}

TEST_F(Gpu, AnUnmodifiedPyTorchScriptIsRecorded) {
    if (!hasPyTorch()) {
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    }
    writeFile("script.py", "import torch\n"
                           "x = torch.ones(512, 512).cuda()\n"
                           "for _ in range(10):\n"
                           "    with torch.cuda.nvtx.range('step'):\n"
                           "        y = (x @ x).relu()\n"
                           "print(int(y[0, 0]))\n");
    EXPECT_EQ(record("pytorch", {"--call-stacks", "--", "python3", "script.py"}), "512\n");
    EXPECT_EQ(rows("SELECT count(*) >= 20 FROM kernels"), "1");
    EXPECT_EQ(rows("SELECT count(*) FROM ranges WHERE name = 'step'"), "10");
    EXPECT_EQ(rows("SELECT count(*) FROM memcpys WHERE direction = 'HtoD' AND bytes = 1048576"), "1");
    EXPECT_EQ(rows("SELECT count(*) >= 20 FROM kernels JOIN call_stacks USING (process, correlation) WHERE file LIKE "
                   "'%/script.py' AND line = 5"),
              "1");
}

TEST_F(Gpu, PyTorchsKernelsBelongToTheirLayersAlsoInAGraph) {
    if (!hasPyTorch()) {
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    }
    writeFile("script.py", "import torch\n"
                           "model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.ReLU()).cuda()\n"
                           "x = torch.ones(512, 512, device='cuda')\n"
                           "model(x).sum().backward()\n"
                           "graph = torch.cuda.CUDAGraph()\n"
                           "with torch.no_grad(), torch.cuda.graph(graph):\n"
                           "    model(x)\n"
                           "for _ in range(10):\n"
                           "    graph.replay()\n"
                           "torch.cuda.synchronize()\n");
    record("pytorch-layers", {"--pytorch", "--", "python3", "script.py"});
    const nlohmann::json tree = reportOf({"tree", session(), "--by", "module,pass"});
    EXPECT_GT(rowAt(tree, "Sequential/Linear/backward")["gpu_ns"], 0);
    EXPECT_GT(rowAt(tree, "Sequential/ReLU/forward")["gpu_ns"], 0);
    EXPECT_GT(tree["replayed_ns"], 0);
    EXPECT_EQ(tree["replayed_attributed_ns"], tree["replayed_ns"]);
}

} // namespace
} // namespace wg::test
