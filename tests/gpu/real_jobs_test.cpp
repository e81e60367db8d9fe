// Recording under the conditions of real jobs, and what it costs them.
#include "core/base/text.h"
#include "tests/gpu/gpu_fixture.h"

#include <nlohmann/json.hpp>

#include <csignal>

namespace wg::test {
namespace {

constexpr int kRepeats = 5;

/// Of the seconds that each run prints.
double medianSeconds(const std::function<std::string()>& run) {
    std::array<double, kRepeats> seconds{};
    std::ranges::generate(seconds, [&] { return std::stod(run()); });
    std::ranges::sort(seconds);
    return seconds[kRepeats / 2];
}

TEST_F(Gpu, AKillLosesNothingThatHadFinishedASecondBefore) {
    record("kill", {"--", testPart("gpu-workloads"), "kill"}, 128 + SIGKILL, "not_flushed;signal");
    EXPECT_EQ(rows("SELECT count(*) FROM kernels"), "100");
}

TEST_F(Gpu, AForkNeitherHangsNorRepeatsRecords) {
    record("fork", {"--", testPart("gpu-workloads"), "fork"});
    EXPECT_EQ(rows("SELECT grid_x, count(*) FROM kernels GROUP BY 1"), "1|100;2|1");
}

TEST_F(Gpu, ACapturedRangeKeepsItsKernelThoughThatRanAfterIt) {
    record("range", {"--capture-range", "wanted", "--", testPart("gpu-workloads"), "range"});
    EXPECT_EQ(rows("SELECT grid_x, k.start_ns > r.end_ns FROM kernels k, ranges r"), "2|1");
}

TEST_F(Gpu, MemoryMigrationsSensorsAndStacksAreRecorded) {
    const std::string out =
        record("memory", {"--trace", "all", "--call-stacks", "--", testPart("gpu-workloads"), "memory"});
    EXPECT_EQ(rows("SELECT max(value) FROM counters WHERE name LIKE 'Never freed%'"), "48");
    EXPECT_EQ(rows("SELECT DISTINCT direction FROM migrations ORDER BY 1"), "DtoH;HtoD");
    EXPECT_EQ(rows("SELECT max(value) > 0 FROM counters WHERE name LIKE 'Power%'"), "1");
    EXPECT_EQ(fmt::format("2 {}\n", rows("SELECT line FROM kernels JOIN call_stacks USING (process, correlation) "
                                         "WHERE short_name = 'touch' AND depth = 0")),
              out);
}

TEST_F(Gpu, AProgramThatStartsItsOwnProfilerIsNoticedAndKeepsItsTrace) {
    if (!hasPyTorch()) {
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    }
    writeFile("script.py", "import torch\n"
                           "x = torch.ones(64, 64).cuda()\n"
                           "with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as own:\n"
                           "    print(int((x @ x)[0, 0]))\n"
                           "own.export_chrome_trace('own.json')\n");
    const Outcome outcome =
        warpglass({"record", "-fo", kept("own-cupti.wgdb"), "--timeout", "90", "--", "python3", "script.py"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "64\n");
    EXPECT_THAT(query(kept("own-cupti.wgdb"), "SELECT message FROM diagnostics WHERE code = 'cupti'"),
                HasSubstr("-packages/"));
    // Before August 2026 Kineto asks for the subscription, and without it profiles the CPU alone.
    if (outcome.err.find("CUPTI initialization failed") != std::string::npos) {
        EXPECT_EQ(warningsOf(kept("own-cupti.wgdb")), "");
        EXPECT_GT(summaryOf(kept("own-cupti.wgdb"))["totals"]["kernels"], 0);
    } else {
        EXPECT_THAT(warningsOf(kept("own-cupti.wgdb")), HasSubstr("cupti_taken_over"));
        EXPECT_GT(summaryOf("own.json")["totals"]["kernels"], 0);
    }
}

TEST_F(Gpu, AProcessWithAClearedEnvironmentIsNamed) {
    const char* libraries = std::getenv("LD_LIBRARY_PATH");
    record("cleared",
           {"--", "env", "-i", fmt::format("LD_LIBRARY_PATH={}", libraries == nullptr ? "" : libraries),
            testPart("gpu-workloads"), "linger"},
           0, "process_not_recorded");
}

TEST_F(Gpu, TwoRanksOfAnNcclJobAreRecordedWithEveryRangeClosed) {
    if (!hasPyTorch()) {
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    }
    // NCCL lets two ranks share a GPU only if it takes them for different machines.
    writeFile("script.py", "import os, torch, torch.distributed as job\n"
                           "rank = int(os.environ['LOCAL_RANK'])\n"
                           "if torch.cuda.device_count() == 1:\n"
                           "    os.environ.update(NCCL_HOSTID=f'rank{rank}', NCCL_SOCKET_IFNAME='lo')\n"
                           "torch.cuda.set_device(rank % torch.cuda.device_count())\n"
                           "job.init_process_group('nccl')\n"
                           "x = torch.ones(1 << 20, device='cuda')\n"
                           "for _ in range(5):\n"
                           "    job.all_reduce(x)\n"
                           "assert x[0] == 32\n"
                           "job.destroy_process_group()\n");
    record("nccl", {"--", "python3", "-m", "torch.distributed.run", "--nproc-per-node", "2", "script.py"});
    for (const auto& [view, name] : {std::pair("kernels", "nccl%AllReduce%"), {"ranges", "ncclAllReduce"}}) {
        EXPECT_EQ(rows(fmt::format(
                      "SELECT rank, count(*) FROM {} JOIN processes USING (process) WHERE name LIKE '{}' GROUP BY 1",
                      view, name)),
                  "0|5;1|5");
    }
    EXPECT_EQ(rows("SELECT count(DISTINCT process) FROM ranges WHERE name LIKE 'ncclCommInit%'"), "2");
    EXPECT_EQ(rows("SELECT key, value, count(*) FROM ranges r JOIN args ON event = r.id WHERE name = 'ncclAllReduce' "
                   "AND key IN ('Message size [bytes]', 'Reduction operation') GROUP BY 1, 2"),
              "Message size [bytes]|4194304|10;Reduction operation|Sum|10");
    const std::string collectives = warpglass({"collectives", session(), "--format", "csv"}).out;
    EXPECT_THAT(collectives,
                testing::ContainsRegex(R"((,AllReduce,[01],[0-9]+,[0-9]+,4194304,[0-9.e+]+,"\[0,1\]",.*){5})"));
}

// These two print their ratios, and check only that nothing was dropped to get them.

TEST_F(Gpu, OverheadOnTinyLaunchesAndOnABoundJob) {
    for (const auto& [mode, floor, kernels, goal] :
         {std::tuple("tiny", "CUDA_INJECTION64_PATH=" + testPart("libbare-cupti.so").string(), "200001",
                     "1.15, of bare CUPTI"),
          {"bound", "", "1001", "1.01, of no profiler"}}) {
        const std::vector<std::string> program{testPart("gpu-workloads"), mode};
        const std::vector<std::string> environment{floor};
        const double floorSeconds = medianSeconds([&] { return runProgram(program, environment).out; });
        const double seconds = medianSeconds([&] { return record(program[1], {"--", program[0], program[1]}); });
        EXPECT_EQ(rows("SELECT count(*) FROM kernels"), kernels);
        fs::remove(session());
        fmt::print("{}: {:.3f} s / {:.3f} s = {:.3f}x; the goal is {}\n", mode, seconds, floorSeconds,
                   seconds / floorSeconds, goal);
        std::fflush(stdout);
    }
}

TEST_F(Gpu, OverheadAgainstTheProfilerOfPyTorch) {
    if (!hasPyTorch()) {
        GTEST_SKIP() << "python3 has no PyTorch with CUDA";
    }
    writeFile("script.py", "import contextlib, sys, time, torch\n"
                           "x = torch.ones(8).cuda().add_(1)\n"
                           "with torch.profiler.profile() if len(sys.argv) > 1 else contextlib.nullcontext():\n"
                           "    start = time.perf_counter()\n"
                           "    for _ in range(50000):\n"
                           "        x.add_(1)\n"
                           "    torch.cuda.synchronize()\n"
                           "    print(time.perf_counter() - start)\n");
    const double theirs = medianSeconds([] { return runProgram({"python3", "script.py", "profile"}).out; });
    const double ours = medianSeconds([this] { return record("adds", {"--", "python3", "script.py"}); });
    EXPECT_EQ(rows("SELECT count(*) FROM kernels"), "50001");
    fs::remove(session());
    fmt::print("PyTorch: {:.3f} s / {:.3f} s = {:.3f}x; the goal is under 1\n", ours, theirs, ours / theirs);
}

} // namespace
} // namespace wg::test
