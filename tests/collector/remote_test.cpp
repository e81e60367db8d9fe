// --host, through the system's ssh and a real sshd.
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/run/record/recorder.h"
#include "tests/support/ssh_host.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace wg::test {
namespace {

class Remote : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string obstacle = SshHost::obstacle(); !obstacle.empty()) {
            GTEST_SKIP() << obstacle;
        }
        host.emplace();
    }

    static std::vector<std::string> recording(const std::vector<std::string>& rest) {
        std::vector<std::string> words{"record", "-qfo", "run.wgdb", "--host", "box", "-C", fs::current_path()};
        words.insert(words.end(), rest.begin(), rest.end());
        return words;
    }

    /// Returns once the program is well under way.
    static ChildProcess startTicking() {
        std::vector<std::string> words = recording({"--", testPart("nvtx-program"), "tick", "6000"});
        words.insert(words.begin(), "warpglass");
        ChildProcess recorder({installation::commandLine(), words, environmentWith({}), {}, fs::absolute("log")});
        EXPECT_TRUE(eventually([] { return readFile("log").find("tick 30") != std::string::npos; })) << readFile("log");
        return recorder;
    }

    [[nodiscard]] bool isCleanedUp() const {
        return eventually([this] { return listing(host->cache() / "jobs").empty(); });
    }

    std::optional<SshHost> host;
};

TEST_F(Remote, SamplesComeBackWithTheirLines) {
    ASSERT_EQ(warpglass(recording({"--", testPart("sampled-program"), "planted", "5"})).status, 0);
    EXPECT_EQ(query("run.wgdb",
                    "SELECT DISTINCT line FROM samples JOIN stacks USING (stack) WHERE function LIKE '%::doze(%'"),
              std::to_string(lineOf(sourceFolder() / "tests/support/sampled_program.cpp", "the sleeping line")));
}

TEST_F(Remote, RecordsThereAndCopiesTheKitOnce) {
    const Outcome outcome = warpglass(recording({"--", testPart("nvtx-program"), "all", "3"}));
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    EXPECT_EQ(outcome.out, "to stdout\nto stderr\n");
    EXPECT_EQ(query("run.wgdb", "SELECT count(*) FROM ranges"), "8");
    EXPECT_TRUE(isCleanedUp());
    const std::vector<std::string> kept = listing(host->cache());
    ASSERT_THAT(kept, testing::ElementsAre("jobs", testing::StartsWith("kit-")));
    writeFile(host->cache() / kept[1] / "witness", "");

    // Many blocks of records.
    EXPECT_EQ(warpglass(recording({"--", testPart("nvtx-program"), "flood", "50000"})).status, 0);
    EXPECT_EQ(summaryOf("run.wgdb")["totals"]["ranges"], 50'000);
    EXPECT_EQ(summaryOf("run.wgdb")["complete"], true);
    EXPECT_EQ(listing(host->cache()), kept);
    EXPECT_TRUE(fs::exists(host->cache() / kept[1] / "witness"));
}

TEST_F(Remote, ArgumentsAndVariablesArriveUnchanged) {
    const std::vector<std::string> awkward{"a b", "it's", "\"$HOME\"", "`id`;*", "", "two\nlines", "\xff\\"};
    std::vector<std::string> words{"--env", "GIVEN=$x 'y'", "--", "sh", "-c", R"(printf '[%s]' "$GIVEN" "$@")", "sh"};
    words.insert(words.end(), awkward.begin(), awkward.end());
    EXPECT_EQ(warpglass(recording(words)).out, "[$x 'y'][a b][it's][\"$HOME\"][`id`;*][][two\nlines][\xff\\]");
}

TEST_F(Remote, CudaWorkArrivesWithItsCallStacks) {
    const Outcome outcome = warpglass(recording({"--call-stacks", "--cupti", testPart("libstand-in-cupti.so"), "--env",
                                                 std::string("STAND_IN_REAL_CUPTI=") + TOOLKIT_CUPTI, "--",
                                                 testPart("scripted-cuda-program"), "nested-launch"}));
    EXPECT_EQ(warningsOf("run.wgdb"), "") << outcome.err;
    EXPECT_EQ(
        query("run.wgdb", "SELECT line FROM kernels JOIN call_stacks USING (process, correlation) WHERE depth = 0"),
        std::to_string(lineOf(sourceFolder() / "tests/support/scripted_cuda_program.cpp", "inner launch line")));
}

TEST_F(Remote, CtrlCReachesTheProgramAndNotTheLink) {
    ChildProcess recorder = startTicking();
    // To its whole group, as a terminal would.
    recorder.sendSignal(SIGINT);
    EXPECT_EQ(recorder.wait().code, 128 + SIGINT);
    EXPECT_THAT(readFile("log"), HasSubstr("ended by SIGINT"));
    EXPECT_GT(summaryOf("run.wgdb")["totals"]["ranges"], 30);
}

TEST_F(Remote, ASchedulersSignalsReachTheProgramOnceAndItsChildrenAreAwaited) {
    std::vector<std::string> words = recording({"--env", "HF_TOKEN=madeUp", "--", testPart("job-program"), "signals"});
    words.insert(words.begin(), "warpglass");
    ChildProcess recorder({installation::commandLine(), words, environmentWith({}), {}, fs::absolute("log")});
    ASSERT_TRUE(eventually([] { return fs::exists("ready"); })) << readFile("log");
    const fs::path job = host->cache() / "jobs" / listing(host->cache() / "jobs").at(0) / "job";
    ASSERT_TRUE(eventually([&] { return fs::exists(job); }));
    EXPECT_THAT(readFile(job), testing::Not(HasSubstr("madeUp")));
    for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM}) {
        recorder.sendSignal(signal);
    }
    EXPECT_EQ(recorder.wait().code, 43) << readFile("log");

    const Outcome outcome = warpglass(recording({"--", testPart("job-program"), "daemon", "150"}));
    EXPECT_THAT(outcome.err, HasSubstr("Waiting for job-program daemon 150 (pid "));
    EXPECT_EQ(query("run.wgdb", "SELECT count(*) FROM ranges"), "150");
}

TEST_F(Remote, AfterADroppedLinkTheProgramRunsOnAndAllOfItCanBeFetched) {
    ChildProcess recorder = startTicking();
    host->dropLink();
    EXPECT_EQ(recorder.wait().code, 2);
    EXPECT_THAT(warningsOf("run.wgdb"), HasSubstr("link_lost"));
    EXPECT_EQ(summaryOf("run.wgdb")["complete"], false);
    const std::string id = listing(host->cache() / "jobs").at(0);
    EXPECT_THAT(readFile("log"), HasSubstr("warpglass record --host box --fetch " + id));
    const int seen = std::stoi(query("run.wgdb", "SELECT count(*) FROM ranges"));
    const std::string later = fmt::format("tick {}", seen + 50);
    ASSERT_TRUE(
        eventually([&] { return readFile(host->cache() / "jobs" / id / "output").find(later) != std::string::npos; }));
    writeFile("enough", "");

    expectRefusal({"record", "--host", "box", "--fetch", "../" + id}, "These are: " + id);
    const Outcome fetched = warpglass({"record", "--host", "box", "--fetch", id});
    EXPECT_EQ(fetched.status, 0) << fetched.err;
    EXPECT_EQ(query("fetched-1.wgdb", "SELECT count(*) FROM ranges WHERE name != 'tenth'"),
              std::to_string(std::ranges::count(fetched.out, '\n')));
    EXPECT_EQ(summaryOf("fetched-1.wgdb")["complete"], true);
    EXPECT_TRUE(isCleanedUp());
}

TEST_F(Remote, StreamsLiveAndCanBePausedAndStopped) {
    Recorder recorder({.run = {.executable = testPart("nvtx-program"), .arguments = {"tick", "6000"}, .host = "box"},
                       .output = "run.wgdb",
                       .consoleFile = fs::absolute("console")});
    std::stop_source stop;
    RecordHooks hooks{stop.get_token()};
    hooks.onPicture = [&](const LivePicture&) { *hooks.isPaused = true; };
    const std::jthread stopper([&] {
        eventually([&] { return hooks.isPaused->load(); });
        const std::size_t bytes = readFile("console").size();
        eventually([&] { return readFile("console").size() > bytes + 300; });
        stop.request_stop();
    });
    EXPECT_EQ(recorder.run(hooks).stopReason, StopReason::User);
    EXPECT_EQ(query("run.wgdb", "SELECT name FROM overheads"), "Recording paused");
    EXPECT_EQ(query("run.wgdb", "SELECT text, time_ns > 0 FROM console LIMIT 1"), "tick 0|1");
}

TEST_F(Remote, EachFailureNamesItsSideAndLeavesNothing) {
    expectRefusal(recording({"--", "./absent"}), "On box: The program './absent' does not exist");
    expectRefusal({"record", "--host", "locked", "--", "true"}, "Permission denied");
    expectRefusal({"record", "--host=-oBatchMode=yes", "--", "true"}, "is not a host");
    expectRefusal(recording({"--metrics", "basic", "--", "true"}), "cannot be collected on another host");
    EXPECT_THAT(listing(), testing::IsEmpty());
    EXPECT_TRUE(isCleanedUp());
}

TEST_F(Remote, TheDoctorSeesThatMachinesDriver) {
    fs::create_directory("driver");
    fs::create_symlink(testPart("libstand-in-driver.so"), "driver/libcuda.so.1");
    host.emplace(std::vector{"LD_LIBRARY_PATH=" + fs::absolute("driver").string()});
    EXPECT_THAT(warpglass({"doctor", "--host", "box"}).out, HasSubstr("Stand-in P4"));
    EXPECT_THAT(warpglass({"doctor"}).out, testing::Not(HasSubstr("Stand-in P4")));
}

} // namespace
} // namespace wg::test
