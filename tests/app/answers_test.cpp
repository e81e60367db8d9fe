// What `analyze` and `compare` say is about the part that matters, names its cause, and fits the program.
#include "tests/support/pretend_cuda.h"
#include "tests/support/sample_events.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Not;

json answerOf(const fs::path& file, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"analyze", file, "--format", "json"});
    const Outcome outcome = warpglass(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
}

json answerOf(const Program& program) {
    recordProgram("run", program);
    return answerOf(fs::path("run"));
}

json answerOfTrace(const std::string& events) {
    static int count = 0;
    const fs::path file = fmt::format("trace-{}.json", count++);
    writeFile(file, traceOf(events));
    return answerOf(file);
}

/// All that the first finding of a rule says; empty if there is none.
std::string wordsOf(const json& answer, std::string_view rule) {
    for (const json& finding : answer["findings"]) {
        if (finding["rule"] == rule) {
            return fmt::format("{}|{}|{}", finding["title"].get<std::string>(), finding["evidence"].get<std::string>(),
                               finding["change"].get<std::string>());
        }
    }
    return "";
}

double msOf(const json& ns) {
    return ns.get<double>() / 1e6;
}

std::string namedKernel(std::string_view name, int correlation, double startUs, double durationUs) {
    return traceEvent("kernel", name, {"0", 7}, startUs, durationUs,
                      fmt::format(R"("device": 0, "stream": 7, "correlation": {})", correlation));
}

/// A second of start-up, ten steps that are idle for a tenth of their 10 ms, and a second of teardown.
void shortLoop(PretendCuda& cuda) {
    cuda.call("cudaMalloc", 1e6);
    repeat(10, [&] {
        cuda.range("step", [&] {
            cuda.range("load", [&] { cuda.host(1000); });
            cuda.launch("k", 9000);
            cuda.syncDevice();
        });
    });
    cuda.call("cudaDeviceReset", 1e6);
}

TEST(Answers, AreAboutTheSteadyStateAndItsOwnOnePercent) {
    const json answer = answerOf(shortLoop);
    EXPECT_THAT(answer["headline"].get<std::string>(), AllOf(HasSubstr("steady state"), HasSubstr("computes for 90%")));
    EXPECT_THAT(answer["rest"].get<std::string>(), AllOf(HasSubstr("start-up takes 1.000 s"), HasSubstr("teardown")));
    EXPECT_NEAR(msOf(answer["steady"]["end_ns"]) - msOf(answer["steady"]["start_ns"]), 100, 0.5);
    EXPECT_NEAR(msOf(answer["breakdown"]["idle_startup"]), 1000, 0.1);
    EXPECT_NEAR(msOf(answer["breakdown"]["idle_teardown"]), 1000, 0.1);
    EXPECT_THAT(wordsOf(answer, "host_code"), HasSubstr("in load"));
}

TEST(Answers, ARecordingThatJustStopsHasNoTeardown) {
    const json answer = answerOf([](PretendCuda& cuda) {
        cuda.call("cudaMalloc", 1e5);
        repeat(10, [&] { cuda.launch("k", 9000); });
        cuda.syncDevice();
        cuda.range("MPI_Recv", [&] { cuda.host(50'000); });
    });
    EXPECT_THAT(answer["rest"].get<std::string>(), AllOf(HasSubstr("come after "), Not(HasSubstr("teardown"))));
}

TEST(Answers, TrainingOnTheCpuHasItsOptimizersSteps) {
    const json answer = answerOf([](PretendCuda& cuda) {
        cuda.range("import", [&] { cuda.host(500'000); });
        repeat(10, [&] {
            cuda.range("forward::pass", [&] { cuda.host(9000); });
            cuda.range("Optimizer.step#SGD.step", [&] { cuda.host(1000); });
        });
    });
    EXPECT_NEAR(msOf(answer["steady"]["end_ns"]) - msOf(answer["steady"]["start_ns"]), 90, 0.5);
    EXPECT_THAT(answer["rest"].get<std::string>(), HasSubstr("before the steady state"));
}

TEST(Answers, ALoopTooShortForAnyFindingSaysWhatTheLeastSavingIs) {
    recordProgram("run", [](PretendCuda& cuda) { cuda.launch("k", 10); });
    EXPECT_THAT(warpglass({"analyze", "run"}).out, HasSubstr("No finding would save 20.00 µs or more."));
}

TEST(Answers, KeepToAStretchARangeOrACut) {
    recordProgram("run", shortLoop);
    const json stretch = answerOf("run", {"--from", "1005ms", "--to", "1025ms", "--what-if", "k=0", "--top", "1"});
    EXPECT_EQ(stretch["wall_ns"], 20'000'000);
    EXPECT_EQ(stretch["steady"], nullptr);
    EXPECT_NEAR(msOf(stretch["breakdown"]["compute"]), 18, 0.1);
    EXPECT_NEAR(msOf(stretch["predicted_wall_ns"]), 2, 0.1);
    EXPECT_EQ(stretch["findings"].size(), 1);
    const json range = answerOf("run", {"--range", "load"});
    EXPECT_NEAR(msOf(range["wall_ns"]), 10, 0.1);
    EXPECT_EQ(range["breakdown"]["idle_host_code"], range["wall_ns"]);
    expectRefusal({"analyze", "run", "--from", "5s"}, "The time that you chose is outside 'run'");
    expectRefusal({"analyze", "run", "--range", "lode"}, "The nearest: load");

    recordProgram("busy", [](PretendCuda& cuda) {
        cuda.range("all", [&] {
            repeat(100, [&] { cuda.launch("k", 1000); });
            cuda.syncDevice();
        });
    });
    warpglass({"export", "busy", "--from", "40ms", "--to", "60ms", "-o", "cut.wgdb"});
    const json cut = answerOf(fs::path("cut.wgdb"));
    EXPECT_NEAR(msOf(cut["wall_ns"]), 20, 2);
    EXPECT_GT(msOf(cut["breakdown"]["compute"]) / msOf(cut["wall_ns"]), 0.99);
}

TEST(Answers, ALoopSurvivesStrayLaunchesAndIsNotMadeOfLayers) {
    const json strays = answerOf([](PretendCuda& cuda) {
        cuda.launch("b", 100);
        repeat(20, [&] {
            std::ranges::for_each(std::array{"a", "b", "c"}, [&](auto name) { cuda.launch(name, 100); });
        });
    });
    EXPECT_EQ(strays["iterations"]["count"], 20);
    const json named = answerOf([](PretendCuda& cuda) {
        for (int layer = 0; layer < 12; ++layer) {
            cuda.range(fmt::format("layer {}", layer), [&] { cuda.launch("at::native::gemm()", 100); });
        }
    });
    EXPECT_EQ(named["iterations"], nullptr);
    std::string graph = callEvent(1, 0, {}, "cudaGraphLaunch");
    std::string eager = callEvent(100, 0) + namedKernel("embed", 100, 10, 5);
    std::string training;
    for (int turn = 0; turn < 12; ++turn) {
        graph += workEvent(1, 20 + 100 * turn, 99);
        eager += callEvent(turn + 1, 10 + 10 * turn) + workEvent(turn + 1, 20 + 100 * turn, 99);
        if (turn % 4 == 3) {
            training += traceEvent("user_annotation", "Optimizer.step#SGD.step", {}, 9 + 10 * turn, 6);
        }
    }
    EXPECT_EQ(answerOfTrace(graph)["iterations"], nullptr);
    EXPECT_EQ(answerOfTrace(eager)["iterations"], nullptr);
    EXPECT_EQ(answerOfTrace(eager + training)["iterations"]["count"], 3);
}

TEST(Answers, ALoopHoldsTheKernelsAndItsWholePeriod) {
    const json loading = answerOf([](PretendCuda& cuda) {
        repeat(6, [&] { cuda.range("read column", [&] { cuda.host(50'000); }); });
        cuda.launch("join", 30'000);
    });
    EXPECT_EQ(loading["iterations"], nullptr);
    const json alternating = answerOf([](PretendCuda& cuda) {
        repeat(12, [&] {
            repeat(2, [&] { cuda.launch("apply", 1000); });
            cuda.launch("update", 80);
        });
        cuda.launch("evaluate", 3000);
    });
    EXPECT_EQ(alternating["iterations"]["count"], 12);
    EXPECT_THAT(alternating["rest"].get<std::string>(), AllOf(HasSubstr("other GPU work"), Not(HasSubstr("teardown"))));
    const std::string steps = traceEvent("user_annotation", "ProfilerStep#1", {}, 0, 900) + callEvent(1, 10) +
                              workEvent(1, 20, 800) + traceEvent("user_annotation", "ProfilerStep#2", {}, 901, 9);
    EXPECT_EQ(answerOfTrace(steps)["iterations"]["count"], 1);
}

TEST(Answers, ALoopOfKernelsBeginsAndEndsWithItsCopies) {
    const json answer = answerOf([](PretendCuda& cuda) {
        cuda.call("cudaMalloc", 1e5);
        repeat(4, [&] {
            cuda.copy(PretendCuda::Towards::Device, 120'000'000);
            cuda.launch("k", 100);
            cuda.copy(PretendCuda::Towards::Host, 60'000'000);
        });
    });
    EXPECT_NEAR(msOf(answer["steady"]["breakdown"]["exposed_copies"]), 60, 0.1);
}

TEST(Answers, WorkFromBeforeTheRecordingIsNoWarmUp) {
    std::string events = workEvent(900, 0, 3000);
    for (int step = 0; step < 4; ++step) {
        events += traceEvent("user_annotation", fmt::format("ProfilerStep#{}", step), {}, 100 * step, 90) +
                  callEvent(step + 1, 100 * step + 10) + workEvent(step + 1, 3001 + 1000 * step, 999);
    }
    EXPECT_EQ(answerOfTrace(events)["iterations"]["warm_up"], 0);
}

TEST(Answers, AnOperatorAsARangeReachesToTheEndOfItsWork) {
    writeFile("a.json",
              traceOf(traceEvent("cpu_op", "aten::mm", {}, 0, 20) + callEvent(1, 5) + workEvent(1, 15, 5000)));
    EXPECT_EQ(answerOf("a.json", {"--range", "aten::mm"})["breakdown"]["compute"], 5'000'000);
}

TEST(Answers, AutogradsOwnCodeIsNamedByTheRangeThatWaitsForIt) {
    const TracePlace autograd{"400", 401};
    const json answer =
        answerOfTrace(callEvent(1, 0) + workEvent(1, 10, 10) + callEvent(2, 20) + workEvent(2, 30, 10) +
                      traceEvent("user_annotation", "backward", {}, 50, 9000) + callEvent(3, 100, autograd) +
                      workEvent(3, 110, 10) + callEvent(4, 8000, autograd) + workEvent(4, 8010, 10));
    EXPECT_THAT(wordsOf(answer, "host_code"), HasSubstr("in backward|"));
}

TEST(Answers, NameAPythonFunctionAndNeverTheProfilersStep) {
    const std::string step =
        traceEvent("user_annotation", "ProfilerStep#3", {}, 0, 6000) + callEvent(1, 5000) + workEvent(1, 5010, 900);
    EXPECT_THAT(wordsOf(answerOfTrace(step), "host_code"),
                AllOf(Not(HasSubstr("ProfilerStep")), HasSubstr("with_stack")));
    const std::string withStack = traceEvent("cpu_op", "aten::empty", {}, 1, 2, R"-("Call stack": "t.py(9): main")-");
    EXPECT_THAT(wordsOf(answerOfTrace(step + withStack), "host_code"),
                AllOf(HasSubstr("does not name"), Not(HasSubstr("with_stack"))));
    const std::string frames = traceEvent("python_function", "app/train.py(9): main", {}, 1, 5900) +
                               traceEvent("python_function", "app/data.py(41): prepare", {}, 2, 4900) +
                               traceEvent("python_function", "app/data.py(80): resize", {}, 3, 4000);
    EXPECT_THAT(wordsOf(answerOfTrace(step + frames), "host_code"),
                AllOf(HasSubstr("in prepare (data.py:41)|"), HasSubstr("4.000 ms is in resize (data.py:80)")));
    writeFile("frames.json", traceOf(step + frames));
    EXPECT_NEAR(msOf(answerOf("frames.json", {"--what-if", "resize=0"})["predicted_wall_ns"]), 2, 0.01);
}

TEST(Answers, EagerDispatchIsLaunchBound) {
    std::string events;
    for (int number = 0; number < 40; ++number) {
        events += traceEvent("cpu_op", "aten::add", {}, 300 * number, 280) + callEvent(number + 1, 300 * number + 270) +
                  workEvent(number + 1, 300 * number + 280, 5);
    }
    const json answer = answerOfTrace(events);
    EXPECT_THAT(answer["headline"].get<std::string>(), HasSubstr("launch overhead"));
    EXPECT_THAT(wordsOf(answer, "launch_bound"), HasSubstr("torch.compile"));
    EXPECT_EQ(wordsOf(answer, "host_code"), "");
}

TEST(Answers, TimeWhoseRecordsAreMissingIsNotIdle) {
    std::string lost;
    for (int number = 0; number < 12; ++number) {
        lost += callEvent(number + 1, 2000 * number) +
                (number >= 4 && number < 10 ? "" : workEvent(number + 1, 2000 * number + 10, 1990));
    }
    const json answer = answerOfTrace(lost);
    EXPECT_NEAR(msOf(answer["breakdown"]["not_recorded"]), 12, 0.1);
    EXPECT_EQ(wordsOf(answer, "host_code"), "");
    writeFile("lost.json", traceOf(lost));
    EXPECT_THAT(warpglass({"analyze", "lost.json"}).out,
                HasSubstr("On the critical path, as shares of the steady state (23.99 ms)"));
    writeFile("early.json", traceOf(callEvent(1, 0) + workEvent(1, 10, 1000)));
    writeFile("late.json", traceOf(callEvent(1, 9e6, {"500", 500}) + workEvent(1, 9e6 + 10, 1000)));
    EXPECT_LT(msOf(answerOf("early.json", {"late.json"})["breakdown"]["idle_host_code"]), 1);
    // The GPU was still at work that was launched before the recording began.
    EXPECT_NEAR(msOf(answerOfTrace(callEvent(1, 0) + workEvent(1, 8000, 1000))["breakdown"]["not_recorded"]), 8, 0.1);
}

TEST(Answers, SetUpPageFaultsAndLateSyncsAreCausesOfTheirOwn) {
    const auto between = [](const Program& pause) {
        return answerOf([&](PretendCuda& cuda) {
            repeat(6, [&] {
                cuda.launch("k", 5000);
                cuda.syncDevice();
                pause(cuda);
            });
        });
    };
    const json library = between([](PretendCuda& cuda) {
        cuda.range("ncclCommInitRank", [&] {
            cuda.call("cudaMalloc", 3000);
            cuda.free();
        });
    });
    EXPECT_THAT(wordsOf(library, "set_up"), HasSubstr("Create the communicator once"));
    EXPECT_EQ(wordsOf(library, "host_code") + wordsOf(library, "allocation_in_loop"), "");
    const json faults = between([](PretendCuda& cuda) { cuda.migrate(PretendCuda::Towards::Host, 2000); });
    EXPECT_NEAR(msOf(faults["breakdown"]["idle_page_faults"]), 12, 0.1);
    EXPECT_EQ(wordsOf(faults, "host_code"), "");
    const json late = between([](PretendCuda& cuda) { cuda.call("cudaStreamSynchronize", 20'000); });
    EXPECT_THAT(wordsOf(late, "late_sync"), HasSubstr("5 calls"));
    const json recurring = between([](PretendCuda& cuda) { cuda.call("cudaSetDevice", 20'000); });
    EXPECT_EQ(wordsOf(recurring, "set_up"), "");
    EXPECT_THAT(wordsOf(recurring, "host_code"), HasSubstr("in cudaSetDevice"));
}

TEST(Answers, AdviceFitsWhoseCodeItIs) {
    const json mpi = answerOf([](PretendCuda& cuda) {
        repeat(5, [&] {
            cuda.launch("ampere_sgemm_128x64_nn", 5000);
            cuda.syncDevice();
            cuda.range("MPI_Allreduce", [&] { cuda.host(3000); });
        });
    });
    EXPECT_THAT(wordsOf(mpi, "host_code"), AllOf(HasSubstr("slower rank"), Not(HasSubstr("another thread"))));
    EXPECT_THAT(wordsOf(mpi, "top_kernel"), AllOf(HasSubstr("library code"), HasSubstr("mixed precision")));
    EXPECT_THAT(mpi["findings"].dump(), AllOf(Not(HasSubstr("torch")), Not(HasSubstr("Collect its metrics"))));
}

/// The wall time in ms with the kernel "long", which runs from 0.01 to 10.01 ms in stream 7, at half of its time.
double msWithLongHalved(const std::string& otherEvents) {
    static int count = 0;
    const fs::path file = fmt::format("halved-{}.json", count++);
    writeFile(file, traceOf(callEvent(1, 0) + namedKernel("long", 1, 10, 10'000) + otherEvents));
    return msOf(answerOf(file, {"--what-if", "long=0.5"})["predicted_wall_ns"]);
}

TEST(Answers, ALongWaitOnABusyGpuIsNoFixedDelay) {
    EXPECT_NEAR(msWithLongHalved(callEvent(2, 5) + workEvent(2, 10'300, 500, {"0", 14})), 5.8, 0.05);
    const std::string copy = callEvent(2, 5, {}, "cudaMemcpyAsync") +
                             traceEvent("gpu_memcpy", "Memcpy DtoD (Device -> Device)", {"0", 7}, 10'011, 3000,
                                        R"("device": 0, "stream": 7, "correlation": 2)");
    EXPECT_NEAR(msWithLongHalved(copy + callEvent(3, 10) + workEvent(3, 13'000, 500, {"0", 14})), 8.5, 0.05);
}

TEST(Answers, AFasterStreamDoesNotWaitForWorkThatCutIn) {
    const std::string queued = callEvent(2, 5) + namedKernel("next", 2, 10'512, 6000);
    EXPECT_NEAR(msWithLongHalved(queued + callEvent(3, 10'000) + workEvent(3, 10'010, 500, {"0", 14})), 11.5, 0.05);
}

TEST(Answers, ReadBacksAreNotToBePrefetched) {
    const json answer = answerOf([](PretendCuda& cuda) {
        repeat(6, [&] {
            cuda.launch("partial_dot", 800);
            cuda.copy(PretendCuda::Towards::Host, 6'000'000);
            cuda.syncStream();
        });
    });
    EXPECT_THAT(wordsOf(answer, "copy_overlap"), AllOf(HasSubstr("do that on the GPU"), Not(HasSubstr("stream"))));
}

TEST(Answers, MetricsAreNotAskedOfAnAmdGpu) {
    const auto adviceAfter = [](std::string_view call) {
        return wordsOf(answerOfTrace(callEvent(1, 0, {}, call) + workEvent(1, 10, 5000)), "top_kernel");
    };
    EXPECT_THAT(adviceAfter("cudaLaunchKernel"), HasSubstr("Collect its metrics"));
    EXPECT_THAT(adviceAfter("hipLaunchKernel"), AllOf(HasSubstr("critical path"), Not(HasSubstr("metrics"))));
}

TEST(Answers, OneLongAllocationAmongTheKernelsIsAFinding) {
    const auto allocatingFor = [](double us) {
        return answerOf([&](PretendCuda& cuda) {
            cuda.launch("first", 5000);
            cuda.syncDevice();
            cuda.call("cudaMalloc", us);
            cuda.launch("second", 5000);
        });
    };
    EXPECT_THAT(wordsOf(allocatingFor(4000), "slow_allocation"), HasSubstr("4.000 ms is in cudaMalloc"));
    EXPECT_EQ(wordsOf(allocatingFor(500), "slow_allocation"), "");
}

TEST(Answers, AKernelsGainFollowsFromItsFault) {
    const json answer = answerOf([](PretendCuda& cuda) { repeat(5, [&] { cuda.launchBlocks("k", 8000, 1, 1); }); });
    EXPECT_THAT(wordsOf(answer, "top_kernel"), HasSubstr("79 of the 80 SMs"));
    EXPECT_NEAR(msOf(answer["findings"][0]["saving_ns"]), 39.5, 0.01);
}

TEST(Answers, AnOperatorIsComparedByItsGpuWorkAndIdleTimeByCause) {
    const auto write = [](const char* file, double hostUs, double gpuUs) {
        writeFile(file, traceOf(traceEvent("cpu_op", "aten::linear", {}, 0, hostUs) + callEvent(1, hostUs - 10) +
                                workEvent(1, hostUs, gpuUs) + traceEvent("cpu_op", "aten::view", {}, hostUs + 1, 10)));
    };
    write("a.json", 5000, 1000);
    write("b.json", 2000, 1500);
    const json result = json::parse(warpglass({"compare", "a.json", "b.json", "--format", "json"}).out);
    const json& linear = result["operators"][0];
    EXPECT_EQ(linear["status"], "slower");
    EXPECT_EQ(linear["basis"], "gpu");
    EXPECT_EQ(linear["delta_ns"], 500'000);
    EXPECT_EQ(linear["host_delta_ns"], -3'000'000);
    EXPECT_EQ(result["operators"][1]["basis"], "host");
    EXPECT_EQ(result["waterfall"]["steps"][0]["cause"], "idle_host_code");
    const json part = json::parse(
        warpglass({"compare", "a.json", "b.json", "--base-to", "5200us", "--new-to", "2900us", "--format", "json"})
            .out);
    EXPECT_EQ(part["operators"][0]["delta_ns"], 700'000);
}

class RealAnswers : public testing::Test {
protected:
    void SetUp() override {
        if (sharedTraces().empty()) {
            GTEST_SKIP() << "../shared/traces is absent";
        }
    }
};

TEST_F(RealAnswers, TheSolversKernelsQueueForTheGpu) {
    // They are alone on the GPU for 9.6 s.
    const json answer = answerOf(sharedTraces() / "nvprof/solver-after-p100.nvvp", {"--what-if", "wilson_dslash=0"});
    EXPECT_NEAR(msOf(answer["wall_ns"]) - msOf(answer["predicted_wall_ns"]), 9600, 500);
    EXPECT_THAT(answer["findings"][0]["title"].get<std::string>(), HasSubstr("wilson_dslash_*"));
}

TEST_F(RealAnswers, ASideStreamDoesNotPinTheMainOneToTheHost) {
    // A separate replay of the raw file gives 88.6 ms.
    const json answer = answerOf(sharedTraces() / "kineto/graph-launch-v100.json.gz", {"--what-if", "sgemm=0.5"});
    EXPECT_NEAR(msOf(answer["wall_ns"]) - msOf(answer["predicted_wall_ns"]), 88.6, 12);
}

TEST_F(RealAnswers, AClockThatJumpsPutsNoWorkAfterTheWaitForIt) {
    // With one shift for the whole file, 602 kernels do. A jump while the GPU is busy leaves a few.
    EXPECT_LT(
        std::stoi(queryImport(sharedTraces() / "nvprof/solver-before-p100.nvvp",
                              "SELECT count(*) FROM kernels k JOIN syncs s ON s.stream = k.stream AND s.correlation "
                              "BETWEEN k.correlation AND k.correlation + 1 WHERE k.end_ns > s.end_ns + 100000")),
        10);
}

TEST_F(RealAnswers, NameWhatAnExpertWouldFirst) {
    for (const auto& [file, title] : {std::pair("kineto/fractional-epoch-v100.json.gz", "run in FP32"),
                                      {"kineto/four-ranks-joined.json.gz", "Rank 3"},
                                      {"kineto/alexnet-a100.json.gz", "clear_cache"},
                                      {"kineto/resnet-ddp-mi300.json.gz", "longer than compute can hide"},
                                      {"nvprof/openacc-before-v100.prof", "acc_exit_data"}}) {
        EXPECT_THAT(answerOf(sharedTraces() / file)["findings"][0]["title"].get<std::string>(), HasSubstr(title));
    }
    EXPECT_EQ(answerOf(sharedTraces() / "nsys/cloverleaf-a100.sqlite")["iterations"]["count"], 10);
    // The driver holds a kernel back for 1.1 s, while the host makes no call.
    EXPECT_GT(msOf(answerOf(sharedTraces() / "nvprof/zero-timestamps-p100.nvvp")["breakdown"]["idle_host_code"]), 1100);
}

TEST_F(RealAnswers, SavingsStayWithinWhatTheRecordingsAllow) {
    // Each figure is worked out from the raw file.
    for (const auto& [file, rule, mostMs] : {std::tuple("kineto/four-ranks-joined.json.gz", "straggler", 35.7),
                                             {"nsys/unified-memory-rtx4060.sqlite", "top_kernel", 1.61},
                                             {"nvprof/sqlite-named-csv-p100.csv", "pageable_copies", 2800.0}}) {
        const json findings = answerOf(sharedTraces() / file)["findings"];
        const auto found = std::ranges::find(findings, json(rule), [](const json& each) { return each["rule"]; });
        ASSERT_NE(found, findings.end()) << file;
        EXPECT_LE(msOf((*found)["saving_ns"]), mostMs) << file;
    }
    EXPECT_EQ(wordsOf(answerOf(sharedTraces() / "nvprof/zero-timestamps-p100.nvvp"), "allocation_in_loop"), "");
}

TEST_F(RealAnswers, AStragglersCostIsOnlyACeilingWhereComputeIsNotInTheTrace) {
    const json straggler = answerOf(sharedTraces() / "kineto/four-ranks-joined.json.gz")["findings"][0];
    EXPECT_EQ(straggler["rule"], "straggler");
    EXPECT_EQ(straggler["saving_low_ns"], 0);
}

TEST_F(RealAnswers, AWaitThatOutlastsTheCaptureIsNoPartOfTheRun) {
    // The file gives its capture as 604.6 ms, and a sem_wait until 2.6 s.
    EXPECT_THAT(answerOf(sharedTraces() / "nsys/julia-driver-api-v100.sqlite")["rest"].get<std::string>(),
                AllOf(testing::ContainsRegex(R"(Of the (59|60)[0-9]\.[0-9] ms run)"), HasSubstr("sleeping thread")));
}

TEST_F(RealAnswers, AKernelThatFaultsMayStillGainAllOfItsTime) {
    const json answer = answerOf(sharedTraces() / "nsys/unified-memory-rtx4060.sqlite");
    // One block of 256 threads cannot be split among all the SMs.
    EXPECT_THAT(wordsOf(answer, "top_kernel"), HasSubstr("more threads"));
    EXPECT_GT(msOf(answer["findings"][1]["saving_high_ns"]), 0.61);
}

TEST_F(RealAnswers, CopiesAtPinnedSpeedAreNotToBePinned) {
    EXPECT_EQ(wordsOf(answerOf(sharedTraces() / "nsys/cloverleaf-a100.sqlite"), "pageable_copies"), "");
    const json pipelined = answerOf(sharedTraces() / "nsys/four-streams-rtx4060ti.sqlite");
    EXPECT_THAT(wordsOf(pipelined, "copy_bound"), HasSubstr("Move less"));
    EXPECT_EQ(wordsOf(pipelined, "copy_overlap"), "");
}

} // namespace
} // namespace wg::test
