// The sampler, on real native programs.
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/run/sample/method.h"
#include "tests/support/hotspots.h"

#include <fmt/format.h>

#include <random>
#include <set>

namespace wg::test {
namespace {

const fs::path kSampled = "sampled.wgdb";

Outcome recordSampled(const std::vector<std::string>& words, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"record", "-qfo", kSampled, "--trace", "cpu"});
    options.insert(options.end(), {"--", testPart("sampled-program")});
    options.insert(options.end(), words.begin(), words.end());
    Outcome outcome = warpglass(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

/// On a busy machine the sampler may rightly say that it fell behind.
void expectNoOtherNote(const Outcome& outcome) {
    EXPECT_THAT(outcome.err, testing::MatchesRegex("(note: The sampler fell behind[^\n]*\n)?"));
}

int lineOfSampled(std::string_view mark) {
    return lineOf(sourceFolder() / "tests/support/sampled_program.cpp", mark);
}

/// Against the program's own clock.
void expectTimes(const Outcome& outcome, std::string_view second, double tolerance = 0.25) {
    const std::vector<std::string> trueNs = split(outcome.out, ' ');
    const nlohmann::json hotspots = hotspotsOf(kSampled);
    for (std::size_t number = 0; const std::string_view name : {std::string_view("crunch"), second}) {
        const double expectedNs = std::stod(trueNs.at(number++));
        EXPECT_NEAR(functionIn(hotspots, name)["total_ns"].get<double>(), expectedNs, expectedNs * tolerance) << name;
    }
}

TEST(Sampling, FindsRunningAndWaitingFunctionsWithTheirLines) {
    expectTimes(recordSampled({"planted", "20"}), "doze");
    const nlohmann::json hotspots = hotspotsOf(kSampled);
    EXPECT_EQ(functionIn(hotspots, "crunch")["line"], lineOfSampled("the hot line"));
    EXPECT_EQ(functionIn(hotspots, "doze")["line"], lineOfSampled("the sleeping line"));
    EXPECT_EQ(functionIn(hotspots, "doze")["waits"], "sleeps");
    EXPECT_EQ(query(kSampled, "SELECT DISTINCT state, period_ns FROM samples ORDER BY 1"),
              "running|10000000;waiting|10000000");
}

TEST(Sampling, ALaunchCountsAtItsOwnLineAndNotAtTheKernels) {
    const fs::path source = sourceFolder() / "tests/support/launch_loop.cu";
    ASSERT_EQ(runProgram({TOOLKIT_NVCC, "-g", source, "-o", "launches"}).status, 0);
    ASSERT_EQ(
        warpglass({"record", "-qo", kSampled, "--trace", "cpu", "--sample-rate", "250", "--", "./launches"}).status, 0);
    const nlohmann::json hotspots = hotspotsOf(kSampled);
    for (const std::string_view kernel : {"plain", "templated"}) {
        const nlohmann::json stub = functionIn(hotspots, kernel);
        EXPECT_LT(stub["own_ns"].get<double>(), stub["total_ns"].get<double>() / 2) << kernel;
    }
    for (const nlohmann::json& function : hotspots["functions"]) {
        EXPECT_TRUE(function["own_ns"] == 0 || function["file"].dump().find("launch_loop.cu") != std::string::npos)
            << function;
    }
}

TEST(Sampling, TheRateChangesTheNumberOfSamplesAndNotTheTimes) {
    expectTimes(recordSampled({"planted", "10"}, {"--sample-rate", "500"}), "doze");
    EXPECT_EQ(query(kSampled, "SELECT DISTINCT period_ns FROM samples"), "2000000");
    expectRefusal({"record", "--sample-rate", "0", "--", "true"}, "--sample-rate");
}

TEST(Sampling, ALongSystemCallCountsForTheFunctionThatMakesIt) {
    expectTimes(recordSampled({"kernel", "10"}), "touchPages");
    // These last about a tick, so a sampler that is slowed by sanitizers comes too late for some.
    expectTimes(recordSampled({"brief-kernel", "400"}), "readBriefly", 0.45);
}

TEST(Sampling, ThreadsThatTakeTurnsToBeLookedAtLoseNoTime) {
    recordSampled({"sleepers"});
    EXPECT_EQ(query(kSampled, "SELECT count(*), min(ns) > 1.85e9 FROM (SELECT sum(duration_ns + period_ns) AS ns FROM "
                              "samples GROUP BY thread)"),
              "401|1");
}

TEST(Sampling, SaysWhatItMissedIfTheProgramEndsWhileItIsSuspended) {
    const std::string program = "sleep 0.3; touch started; until [ -e suspended ]; do sleep 0.01; done; sleep 0.5; "
                                "touch ended";
    const Outcome outcome = runProgram({"/bin/sh", "-c", R"(
        "$0" record -qo sampled.wgdb --trace cpu -- sh -c "$1" &
        until [ -e started ]; do sleep 0.01; done
        kill -STOP $!; touch suspended
        until [ -e ended ]; do sleep 0.01; done
        sleep 0.1; kill -CONT $!; wait $!)",
                                        installation::commandLine(), program});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("The sampler fell behind or was suspended"));
}

TEST(Sampling, AProgramMayBeOverwrittenAsSoonAsItHasEnded) {
    const Outcome outcome =
        warpglass({"record", "-qfo", kSampled, "--trace", "cpu", "--", "sh", "-c",
                   R"(for turn in 1 2 3 4 5 6 7 8; do cp "$0" copy; ./copy work 0 4; : >copy; sleep 0.13; done)",
                   testPart("sampled-program")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Sampling, UnwindsAnyMixOfFramesWhetherTheThreadRunsOrWaits) {
    constexpr std::array kFrames{"plainFrame", "pointerFrame", "growingFrame", "alignedFrame"};
    std::mt19937 random(7);
    for (int round = 0; round < 4; ++round) {
        std::vector<std::string> words{"frames"};
        std::string expected = "descend";
        for (int level = 0; level < 12; ++level) {
            const std::size_t choice = random() % kFrames.size();
            words.push_back(std::to_string(choice));
            expected += fmt::format(" {} descend", kFrames.at(choice));
        }
        recordSampled(words);
        for (const std::string innermost : {"doze", "crunch"}) {
            std::set<std::string> paths;
            for (const std::string& line : split(warpglass({"hotspots", kSampled, "--format", "folded"}).out, '\n')) {
                std::vector<std::string> path;
                for (const std::string& function : split(line, ';')) {
                    const std::string name = bareNameOf(function);
                    if (name == "main" || name == "descend" || name == "litter" || name.ends_with("Frame")) {
                        path.push_back(name);
                    }
                }
                if (line.find("::" + innermost + '(') != std::string::npos) {
                    paths.insert(fmt::format("{}", fmt::join(path, " ")));
                }
            }
            EXPECT_THAT(paths, testing::ElementsAre("main " + expected)) << innermost;
        }
    }
}

TEST(Sampling, FindsWhatIsInlinedIntoANestedFunction) {
    recordSampled({"local-class"});
    EXPECT_GT(functionIn(hotspotsOf(kSampled), "spin")["self_samples"], 1);
    EXPECT_EQ(query(kSampled, "SELECT DISTINCT line FROM stacks WHERE function LIKE '%Local::work%'"),
              std::to_string(lineOfSampled("the local class's line")));
}

TEST(Sampling, DrawsNoConclusionsFromALibraryThatIsHalfLoaded) {
    for (const fs::path& library :
         {installation::timers(), sourceFolder() / ".toolkit/python3.13/lib/libpython3.13.so"}) {
        if (!fs::exists(library)) {
            GTEST_SKIP() << "Python 3.13 is absent; ./dev test installs it where there is micromamba";
        }
        SCOPED_TRACE(library);
        const Outcome outcome =
            warpglass({"record", "-qfo", kSampled, "--trace", "cpu", "--", "env", "-u", "LD_PRELOAD",
                       "LIBRARY=" + library.string(), testPart("sampled-program"), "half-loaded"});
        EXPECT_EQ(outcome.status, 0);
        expectNoOtherNote(outcome);
    }
}

class Unharmed : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Unharmed,
                         testing::Values("calls", "signals", "threads", "tiny-stack", "sandbox", "own-profiler",
                                         "signal-stacks"),
                         [](const auto& mode) { return replaced(mode.param, "-", "_"); });

TEST_P(Unharmed, AProgramThatChecksItselfPassesAndIsSampled) {
    recordSampled({GetParam()}, {"--sample-rate", "1000"});
    EXPECT_EQ(query(kSampled, "SELECT count(*) > 20 FROM samples WHERE state = 'running'"), "1");
}

TEST(Sampling, GoesOnWhereTheProgramBlocksEverySignalOrStartsThreads) {
    recordSampled({"signals"});
    EXPECT_GT(functionIn(hotspotsOf(kSampled), "spin")["self_samples"], 10);
    recordSampled({"threads"});
    EXPECT_GT(functionIn(hotspotsOf(kSampled, {"--thread", "worker"}), "spin")["self_samples"], 10);
    expectRefusal({"hotspots", kSampled, "--thread", "nobody"},
                  "No thread with stacks has the id or the name 'nobody'");
}

TEST(Sampling, FollowsAForkAnExecAndALibraryThatIsLoadedLate) {
    recordSampled({"fork"});
    EXPECT_EQ(query(kSampled, "SELECT count(*), sum(command = 'sampled-program planted 4') FROM processes"), "2|1");
    const nlohmann::json hotspots = hotspotsOf(kSampled);
    EXPECT_GT(functionIn(hotspots, "adler32_z")["self_samples"], 10);
    EXPECT_GT(functionIn(hotspots, "doze")["total_ns"], 0);
    // Before the exec and after it.
    EXPECT_GT(functionIn(hotspots, "spin")["self_samples"], 35);
}

TEST(Sampling, SleepingThreadsTakeAFewSamplesEachAndAreLeftOutOfTheAnswer) {
    recordSampled({"work", "200", "100"});
    EXPECT_EQ(query(kSampled, "SELECT count(DISTINCT thread), sum(state = 'waiting') < 1000 FROM samples"), "201|1");
    const nlohmann::json hotspots = hotspotsOf(kSampled);
    EXPECT_GT(hotspots["parked_ns"].get<double>(), 50 * hotspots["total_ns"].get<double>());
    EXPECT_EQ(hotspotsOf(kSampled, {"--thread", "all"})["parked_ns"], 0);
}

TEST(Sampling, KeepsToTheDelayAndTheDuration) {
    recordSampled({"planted", "20"}, {"--delay", "0.3", "--duration", "0.5"});
    EXPECT_EQ(query(kSampled, "SELECT max(end_ns) BETWEEN 300e6 AND 520e6 FROM samples"), "1");
}

TEST(Sampling, SharesAProcessWithItsRangesAndCanBeTurnedOff) {
    warpglass(
        {"record", "-qfo", kSampled, "--", "sh", "-c", "sleep 0.1; exec \"$0\" tick 300", testPart("nvtx-program")});
    EXPECT_EQ(query(kSampled, "SELECT count(DISTINCT r.process) FROM ranges r JOIN samples s USING (process, thread) "
                              "WHERE s.time_ns BETWEEN r.start_ns AND r.end_ns"),
              "1");
    const Outcome outcome =
        warpglass({"record", "-qfo", kSampled, "--trace", "nvtx", "--", "sh", "-c", "sleep 0.1; echo $LD_PRELOAD"});
    EXPECT_EQ(outcome.out, "\n");
    expectRefusal({"hotspots", kSampled}, "has no CPU samples and no Python frames");
}

TEST(Sampling, SamplesAloneDoNotReplaceASessionAfterAFailedRun) {
    recordSampled({"planted", "1"});
    const std::string before = readFile(kSampled);
    EXPECT_EQ(warpglass({"record", "-qfo", kSampled, "--", "sh", "-c", "sleep 0.5; exit 3"}).status, 3);
    EXPECT_TRUE(readFile(kSampled) == before);
}

TEST(Sampling, MasksTheSecretsOfAChildsCommand) {
    warpglass({"record", "-qfo", kSampled, "--", "sh", "-c",
               "MY_TOKEN=$(echo hunter2)abc; export MY_TOKEN; sh -c 'sleep 0.2; :' \"$MY_TOKEN\""});
    EXPECT_THAT(query(kSampled, "SELECT command FROM processes"), HasSubstr("sleep 0.2; : REDACTED"));
}

TEST(Sampling, WorksFromAFolderWithASpaceInItsName) {
    fs::create_directories("my tools/bin");
    fs::create_directories("my tools/lib/warpglass");
    fs::copy(installation::commandLine(), "my tools/bin");
    for (const fs::path& part : {installation::collector(), installation::timers(), installation::supervisor()}) {
        fs::copy(part, "my tools/lib/warpglass");
    }
    const Outcome outcome = runProgram({"./my tools/bin/warpglass", "record", "-qo", kSampled, "--trace", "cpu", "--",
                                        testPart("sampled-program"), "planted", "5"});
    expectNoOtherNote(outcome);
    EXPECT_GT(functionIn(hotspotsOf(kSampled), "spin")["self_samples"], 10);
}

TEST(SamplingMethod, SaysWhatAMachineLacks) {
    using Kind = sample::Method::Kind;
    EXPECT_THAT(warpglass({"doctor", "--format", "csv"}).out, HasSubstr("sampling,ok"));
    EXPECT_EQ(sample::methodHere("root").kind, Kind::None);
    for (const char* file : {"proc/self/syscall", "proc/self/schedstat", "sys/devices/system/cpu/nohz_full",
                             "proc/sys/kernel/yama/ptrace_scope"}) {
        fs::create_directories((fs::path("root") / file).parent_path());
        writeFile(fs::path("root") / file, "1");
    }
    EXPECT_THAT(sample::methodHere("root").shortfall(),
                HasSubstr("lack their inner frames, because the kernel runs with nohz_full"));
    writeFile("root/sys/devices/system/cpu/nohz_full", "(null)\n");
    EXPECT_EQ(sample::methodHere("root").kind, Kind::WithTimers);
    writeFile("root/proc/sys/kernel/yama/ptrace_scope", "3\n");
    EXPECT_THAT(sample::methodHere("root").shortfall(),
                HasSubstr("not sampled, because kernel.yama.ptrace_scope is 3"));
}

} // namespace
} // namespace wg::test
