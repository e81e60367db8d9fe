// The CUDA path from injection to SQL, through the stand-in and each real CUPTI at hand.
#include "core/model/cuda_terms.h"
#include "tests/support/hotspots.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

const fs::path kSession = "run.wgdb";

class CudaPath : public testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        if (!fs::exists(realCupti())) {
            GTEST_SKIP() << realCupti() << " is absent; ./dev test downloads it";
        }
    }

    static fs::path realCupti() {
        return GetParam() ? sourceFolder() / ".toolkit/cupti12/nvidia/cuda_cupti/lib/libcupti.so.12" : TOOLKIT_CUPTI;
    }

    static Outcome record(const std::vector<std::string>& steps, std::vector<std::string> options = {},
                          const std::string& fault = {}) {
        // With --force, a run that fails would leave the last one's session to be judged.
        fs::remove(kSession);
        options.insert(options.begin(), {"record", "-o", kSession, "--cupti", testPart("libstand-in-cupti.so")});
        options.insert(options.end(), {"--", testPart("scripted-cuda-program")});
        options.insert(options.end(), steps.begin(), steps.end());
        return warpglass(options, {"STAND_IN_REAL_CUPTI=" + realCupti().string(), "STAND_IN_FAULT=" + fault});
    }

    static std::string kernels() { return query(kSession, "SELECT count(*) FROM kernels"); }
};

INSTANTIATE_TEST_SUITE_P(, CudaPath, testing::Bool(),
                         [](const auto& choice) { return choice.param ? "Cupti12" : "ToolkitCupti"; });

TEST_P(CudaPath, ASlowFunctionBetweenLaunchesIsTheFirstFinding) {
    ASSERT_EQ(record({"starve"}).status, 0);
    const nlohmann::json finding = reportOf({"analyze", kSession})["findings"].at(0);
    const int line = lineOf(sourceFolder() / "tests/support/scripted_cuda_program.cpp", "the slow line");
    EXPECT_EQ(finding["title"],
              fmt::format("The GPU waits for the host in prepareSlowly (scripted_cuda_program.cpp:{})", line));
    EXPECT_EQ(finding["line"], line);
    EXPECT_THAT(finding["evidence"], HasSubstr("It is called from starveGpu"));
}

TEST_P(CudaPath, SamplesKeepToTheWindowsThatTheProgramOpens) {
    ASSERT_EQ(record({"starve", "start", "nap", "stop", "starve"}, {"--profile-from-start", "off"}).status, 0);
    EXPECT_EQ(query(kSession, "SELECT sum(duration_ns + period_ns) BETWEEN 300e6 AND 700e6 FROM samples"), "1");
}

TEST_P(CudaPath, KeepsEveryFieldOfEveryKindWithoutProfilerStop) {
    const Outcome outcome = record({"push", "kernel", "pop", "name-stream", "graph", "transfers", "sync"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("saxpy"));
    EXPECT_EQ(warningsOf(kSession), "");
    EXPECT_EQ(summaryOf(kSession)["complete"], true);

    EXPECT_EQ(query(kSession, "SELECT name, duration_ns, device, stream, grid_x, grid_y, block_x, registers, "
                              "static_shared_bytes, dynamic_shared_bytes FROM kernels WHERE graph IS NULL"),
              "saxpy(int, float, float*, float*)|5000|0|7|64|2|256|24|1024|2048");
    EXPECT_EQ(query(kSession,
                    "SELECT c.name, c.api, k.graph, k.graph_node FROM kernels k JOIN api_calls c USING (correlation)"),
              "cudaLaunchKernel|runtime||;cuGraphLaunch|driver|3|11;cuGraphLaunch|driver|3|12");
    EXPECT_EQ(
        query(kSession, "SELECT direction, bytes, source_kind, destination_kind, destination_device FROM memcpys"),
        "HtoD|5368709120|pageable|device|;PtoP|512|device|device|1");
    EXPECT_EQ(query(kSession, "SELECT bytes, duration_ns FROM memsets"), "64|700");
    EXPECT_EQ(query(kSession, "SELECT name, return_code FROM api_calls WHERE return_code"),
              "cudaStreamSynchronize|700");
    EXPECT_EQ(query(kSession, "SELECT name, device, stream, cuda_event FROM syncs"), "Stream synchronize|0|7|");
    EXPECT_EQ(query(kSession, "SELECT name, duration_ns FROM overheads"), "Activity buffer flush|100");
    EXPECT_EQ(query(kSession, "SELECT name, compute_major, multiprocessors FROM devices"), "Scripted GPU|9|132");
    EXPECT_EQ(query(kSession, "SELECT stream, name, is_default FROM wg_streams"), "7||1;13|graphs|0");
}

TEST_P(CudaPath, CallsAndRangesShareOneClockAndThreadIds) {
    record({"kernel", "push", "kernel", "pop", "kernel"});
    EXPECT_EQ(query(kSession, "SELECT c.correlation FROM api_calls c JOIN ranges r USING (thread) "
                              "WHERE c.start_ns >= r.start_ns AND c.end_ns <= r.end_ns"),
              "2");
}

TEST_P(CudaPath, FillsManyBuffers) {
    record({"many"});
    EXPECT_EQ(query(kSession, "SELECT count(DISTINCT correlation) FROM kernels"), "10000");
}

TEST_P(CudaPath, TheTimerSavesWorkBeforeAKill) {
    EXPECT_EQ(record({"kernel", "idle", "kill"}).status, 137);
    EXPECT_EQ(kernels(), "1");
    EXPECT_EQ(warningsOf(kSession), "not_flushed;signal");
    EXPECT_EQ(summaryOf(kSession)["complete"], false);
}

TEST_P(CudaPath, DeviceResetWaitsForTheGpuAndFlushesFirst) {
    record({"kernel", "long-kernel", "reset", "kill"});
    EXPECT_EQ(kernels(), "2");
}

TEST_P(CudaPath, AProgramThatEndsOnAsynchronousWorkKeepsItAndShowsNoWaitOfOurs) {
    record({"kernel", "long-kernel"});
    EXPECT_EQ(query(kSession, "SELECT duration_ns FROM kernels"), "5000;500000000");
    EXPECT_EQ(query(kSession, "SELECT DISTINCT name FROM api_calls UNION ALL SELECT name FROM syncs"),
              "cudaLaunchKernel");
    EXPECT_EQ(warningsOf(kSession), "");
    EXPECT_EQ(summaryOf(kSession)["complete"], true);
}

TEST_P(CudaPath, AHungKernelCannotHangTheExit) {
    EXPECT_EQ(record({"kernel", "hung-kernel"}).status, 0);
    EXPECT_EQ(kernels(), "1");
    EXPECT_EQ(warningsOf(kSession), "gpu_busy_at_exit;untimed");
    EXPECT_EQ(summaryOf(kSession)["complete"], false);
}

TEST_P(CudaPath, AProfilerInTheProgramIsNoticedAndLeftInPeace) {
    const Outcome outcome = record({"kernel", "nap", "profile", "profiled-kernels", "profile-ends", "count-records"});
    EXPECT_EQ(outcome.out, "0\n0\n");
    EXPECT_THAT(outcome.err, HasSubstr(ofTracedProcesses(kSession, "pid") + ": The program started a profiler"));
    EXPECT_EQ(kernels(), "1");
    EXPECT_EQ(warningsOf(kSession), "cupti_taken_over");
    EXPECT_EQ(summaryOf(kSession)["complete"], false);
}

TEST_P(CudaPath, ATakeoverIsNoticedByEitherSignAlone) {
    for (const auto& [steps, options, fault] :
         std::vector<std::tuple<std::vector<std::string>, std::string, std::string>>{
             {{"profile", "kernel"}, "--trace=gpu", ""},
             {{"nap", "kernel", "profile-without-clock", "kernel"}, "--trace=gpu,api", ""},
             {{"kernel", "profile-without-clock", "kernel", "nap"}, "--trace=gpu,api", ""},
             {{"nap", "profile", "kernel", "profile-ends"}, "--trace=gpu,api", "own-clock"}}) {
        record(steps, {options}, fault);
        EXPECT_EQ(warningsOf(kSession), "cupti_taken_over") << steps.size();
    }
    // Neither a buffer that is held back nor a CUPTI with a clock of its own is one.
    record({"nap", "held-back", "idle"}, {}, "own-clock");
    EXPECT_EQ(warningsOf(kSession), "");
}

TEST_P(CudaPath, WhatFollowsATakeoverIsNeverAnIdleGpu) {
    const Outcome outcome = record({"push", "kernel", "nap", "kernel", "reset", "profile", "pop", "push",
                                    "profiled-kernels", "nap", "nap", "pop"});
    EXPECT_THAT(outcome.err, HasSubstr("(part of the run was not recorded)"));
    warpglass({"export", kSession, "-o", "trace.json"});
    for (const char* file : {"run.wgdb", "trace.json"}) {
        const auto analysis = nlohmann::json::parse(warpglass({"analyze", file, "--format", "json"}).out);
        const std::int64_t afterNs =
            analysis["wall_ns"].get<std::int64_t>() - std::stoll(query(kSession, "SELECT max(end_ns) FROM kernels"));
        EXPECT_GT(afterNs, 1'500'000'000);
        // It may have seen for a moment longer that the GPU really was idle.
        EXPECT_NEAR(analysis["breakdown"]["not_recorded"].get<double>(), static_cast<double>(afterNs), 3e8) << file;
        EXPECT_THAT(analysis["rest"].get<std::string>(), HasSubstr("GPU work was not recorded"));
        for (const auto& finding : analysis["findings"]) {
            EXPECT_LT(finding["saving_ns"], analysis["wall_ns"].get<std::int64_t>() - afterNs + 300'000'000);
        }
    }
}

TEST_P(CudaPath, AFatalErrorIsNeitherATakeoverNorAnIdleGpu) {
    record({"push", "kernel", "nap", "fatal", "kernel", "nap", "nap", "pop"});
    EXPECT_EQ(warningsOf(kSession), "cupti_failed");
    const auto analysis = nlohmann::json::parse(warpglass({"analyze", kSession, "--format", "json"}).out);
    EXPECT_GT(analysis.at("breakdown").at("not_recorded"), 1'000'000'000);
}

TEST_P(CudaPath, BuffersAreUsedAgainAfterAForcedFlush) {
    EXPECT_LE(std::stoi(record({"catch-term", "kernel", "hang", "count-buffers"}, {"--timeout", "1"}).out), 2);
}

TEST_P(CudaPath, ATimeOfDayAmongTheTimesIsUntimed) {
    record({"kernel", "time-of-day"});
    EXPECT_LT(summaryOf(kSession)["totals"]["wall_ns"], 60'000'000'000);
    EXPECT_EQ(summaryOf(kSession)["totals"]["untimed"], 1);
}

TEST_P(CudaPath, BookkeepingCallsAreLeftOutAndAPollIsNoWait) {
    record({"books", "kernel", "poll", "sync"});
    EXPECT_EQ(query(kSession, "SELECT name, count(*) FROM api_calls GROUP BY 1"),
              "cudaLaunchKernel|1;cudaStreamQuery|3;cudaStreamSynchronize|1");
    EXPECT_EQ(query(kSession, "SELECT c.name FROM syncs JOIN api_calls c USING (correlation)"),
              "cudaStreamSynchronize");
}

TEST_P(CudaPath, ACudaEventKeepsItsStream) {
    record({"kernel", "event"});
    EXPECT_EQ(query(kSession, "SELECT s.name, s.device, s.stream, cuda_event, c.name FROM syncs s JOIN api_calls c "
                              "USING (correlation, start_ns)"),
              "Event record|0|13|42|cudaEventRecord");
}

TEST_P(CudaPath, NoCallbackIsMadeAtEachLaunchUnlessAskedFor) {
    EXPECT_EQ(record({"kernel"}, {"--trace", "all"}, "dear-callbacks").status, 0);
    EXPECT_NE(record({"kernel"}, {"--call-stacks"}, "dear-callbacks").status, 0);
}

TEST_P(CudaPath, ATimeoutEmptiesCuptiBeforeStopping) {
    EXPECT_EQ(record({"held-back", "hang"}, {"--timeout", "2"}).status, 143);
    EXPECT_EQ(kernels(), "1");
    EXPECT_EQ(warningsOf(kSession), "timeout");
}

TEST_P(CudaPath, WhatAProgramDoesAfterBeingToldToStopIsKept) {
    record({"catch-term", "kernel", "hang", "kernel"}, {"--timeout", "2"});
    EXPECT_EQ(kernels(), "2");
}

TEST_P(CudaPath, CountersComeBackFromAChromeTraceOnTheirGpu) {
    record({"kernel", "allocate"});
    warpglass({"export", kSession, "-o", "trace.json"});
    warpglass({"import", "trace.json", "-o", "back.wgdb"});
    for (const char* sql : {"SELECT name, value, process, device FROM counters ORDER BY 1, 2",
                            "SELECT pid FROM processes WHERE process IN (SELECT process FROM kernels)"}) {
        EXPECT_EQ(query("back.wgdb", sql), query(kSession, sql));
    }
}

TEST_P(CudaPath, CountsWhatWasLost) {
    record({"kernel", "unfinished", "drop"});
    EXPECT_EQ(kernels(), "1");
    EXPECT_EQ(query(kSession, "SELECT code, count FROM diagnostics WHERE count ORDER BY code"), "dropped|17;untimed|1");
}

TEST_P(CudaPath, AForkedChildNeitherHangsNorRepeatsRecords) {
    // ASan's allocator may be locked at the fork, and the child's check for leaks would wait for it forever.
    EXPECT_EQ(record({"held-back", "fork", "kernel"}, {"--env", "ASAN_OPTIONS=detect_leaks=0"}).status, 0);
    EXPECT_EQ(kernels(), "2");
}

TEST_P(CudaPath, KeepsOnlyWhatLiesBetweenProfilerStartAndStop) {
    record({"kernel", "push", "pop", "start", "kernel", "push", "pop", "stop", "kernel", "start", "kernel"},
           {"--profile-from-start", "off"});
    EXPECT_EQ(query(kSession, "SELECT correlation FROM kernels"), "3;7");
    EXPECT_EQ(query(kSession, "SELECT correlation FROM api_calls"), "3;7");
    EXPECT_EQ(query(kSession, "SELECT count(*) FROM ranges"), "1");
}

TEST_P(CudaPath, ACapturedRangeKeepsWhatWasLaunchedInItHoweverLateThatRan) {
    record({"kernel", "start", "late", "kernel", "push", "push", "pop", "kernel", "pop", "kernel"},
           {"--capture-range", "phase"});
    EXPECT_EQ(query(kSession, "SELECT correlation FROM kernels"), "3;5");
    EXPECT_EQ(query(kSession, "SELECT count(*) FROM ranges"), "3");
    record({"kernel", "late"}, {"--capture-range", "phase", "--trace", "gpu"});
    EXPECT_EQ(query(kSession, "SELECT correlation FROM kernels UNION ALL SELECT name FROM ranges"), "2");
    EXPECT_THAT(record({"late"}, {"--capture-range", "absent"}).err, HasSubstr("no NVTX range named 'absent'"));
}

TEST_P(CudaPath, MemoryInUseFollowsTimeNotDeliveryAndLeaksLeadToTheirCalls) {
    EXPECT_THAT(record({"kernel", "allocate"}).err,
                HasSubstr("never freed 10.00 MiB of device memory, in 2 allocations"));
    EXPECT_EQ(query(kSession, "SELECT value FROM counters WHERE name LIKE 'Memory in use%' ORDER BY start_ns"),
              "64;72;8;10");
    EXPECT_EQ(query(kSession,
                    "SELECT c.name, correlation, s.value FROM counters s JOIN api_calls c USING (correlation) "
                    "WHERE s.name LIKE 'Never%' ORDER BY 2"),
              "cudaMalloc|3|8;cudaMalloc|5|10");
    // What a killed program held, it may have been about to free.
    EXPECT_THAT(record({"allocate", "reset", "kill"}, {}).err, testing::Not(HasSubstr("never freed")));
    EXPECT_EQ(query(kSession, "SELECT count(*) FROM counters"), "4");
}

TEST_P(CudaPath, UnifiedMemoryAndSensorsComeWhenAskedFor) {
    record({"kernel", "migrate", "sense"});
    EXPECT_EQ(query(kSession, "SELECT name FROM migrations UNION SELECT name FROM counters"), "");
    record({"kernel", "migrate", "sense"}, {"--trace", "all"});
    EXPECT_EQ(query(kSession, "SELECT direction, bytes, device FROM migrations"), "HtoD|4096|0;DtoH|8192|0");
    EXPECT_EQ(query(kSession, "SELECT device, faults, duration_ns FROM page_faults"), "0|12|300;|1|0");
    EXPECT_EQ(query(kSession, "SELECT name, value, unit FROM counters"),
              "SM clock|1980|MHz;Memory clock|2619|MHz;Power|312.5|W;Temperature|61|°C");
    EXPECT_THAT(record({"kernel", "migrate"}, {"--trace", "all"}, "no-unified-memory").err,
                HasSubstr("tracing unified memory gave CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED"));
    EXPECT_EQ(kernels(), "1");
}

TEST_P(CudaPath, ALaunchLeadsToItsLineThroughInliningAndSurvivesAMerge) {
    record({"nested-launch", "nested-launch"}, {"--call-stacks"});
    const fs::path source = sourceFolder() / "tests/support/scripted_cuda_program.cpp";
    warpglass({"record", "-o", "other.wgdb", "--", "true"});
    warpglass({"import", "other.wgdb", kSession, "-o", "merged.wgdb"});
    for (const fs::path& session : {kSession, fs::path("merged.wgdb")}) {
        EXPECT_EQ(
            query(session, "SELECT count(*), function LIKE '%' || iif(depth, 'outer', 'inlined') || 'Launcher%', "
                           "file LIKE '/%/scripted_cuda_program.cpp', line FROM kernels JOIN call_stacks "
                           "USING (process, correlation) WHERE depth < 2 GROUP BY depth"),
            fmt::format("2|1|1|{};2|1|1|{}", lineOf(source, "inner launch line"), lineOf(source, "outer launch line")));
    }
}

TEST_P(CudaPath, TheLaunchOfAKernelThatNeverRanLeadsPastItsStub) {
    record({"stub-launch"}, {"--call-stacks"});
    EXPECT_EQ(query(kSession, "SELECT line FROM call_stacks WHERE depth = 0"),
              std::to_string(lineOf(sourceFolder() / "tests/support/scripted_cuda_program.cpp", "above a stub")));
}

TEST_P(CudaPath, TracesOnlyWhatWasAskedFor) {
    record({"push", "kernel", "pop"}, {"--trace", "gpu"});
    EXPECT_EQ(query(kSession,
                    "SELECT (SELECT count(*) FROM kernels), (SELECT count(*) FROM api_calls), count(*) FROM ranges"),
              "1|0|0");
}

TEST_P(CudaPath, SaysWhyThereIsNoGpuWorkAndLetsTheProgramRun) {
    const auto reasonOf = [](const Outcome& outcome) {
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return warningsOf(kSession);
    };
    EXPECT_EQ(reasonOf(record({"sync"})), "no_gpu_work");
    EXPECT_EQ(reasonOf(record({"kernel"}, {"--profile-from-start", "off"})), "capture_never_opened");
    EXPECT_EQ(reasonOf(record({"kernel"}, {}, "rival")), "other_profiler");
    EXPECT_EQ(summaryOf(kSession)["complete"], false);
    EXPECT_EQ(reasonOf(record({"kernel"}, {}, "old-driver")), "cupti_failed");
    EXPECT_EQ(reasonOf(warpglass(
                  {"record", "-fo", kSession, "--cupti", "absent.so", "--", testPart("scripted-cuda-program")})),
              "cupti_not_found");
}

TEST(ApiIds, AgreeWithTheToolkitHeaders) {
    // By CUDA 13.5 it is cuStreamBeginCaptureToCig.
    constexpr std::string_view kRenamedCall = "cuStreamCreateForCaptureToCig";
    for (const auto& [kind, header] :
         {std::pair(EventKind::RuntimeCall, "cupti_runtime_cbid.h"), {EventKind::DriverCall, "cupti_driver_cbid.h"}}) {
        std::istringstream lines(readFile(fs::path(CUPTI_HEADERS) / header));
        int compared = 0;
        for (std::string line; std::getline(lines, line);) {
            std::array<char, 200> name{};
            int id = 0;
            // A newer toolkit appends ids, and renames retired calls to "cuda" and their id.
            // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
            if (std::sscanf(line.c_str(), " CUPTI_%*[A-Z]_TRACE_CBID_%199[A-Za-z0-9_] = %d", name.data(), &id) == 2 &&
                id > 0 && std::string_view(name.data()).find("cu") != std::string_view::npos &&
                apiName(kind, id).find(' ') == std::string::npos && name.data() != "cuda" + std::to_string(id) &&
                apiName(kind, id) != kRenamedCall) {
                EXPECT_EQ(apiName(kind, id), withoutApiSuffixes(name.data()));
                ++compared;
            }
        }
        EXPECT_GT(compared, 400);
    }
}

} // namespace
} // namespace wg::test
