// Recording real jobs: children that outlive their parents or change their user, and a scheduler's signals.
#include "core/base/child_process.h"
#include "core/base/installation.h"
#include "core/base/text.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace wg::test {
namespace {

using testing::Not;

const fs::path kSession = "run.wgdb";

std::string jobProgram() {
    return testPart("job-program");
}

std::vector<std::string> recording(const std::vector<std::string>& program,
                                   const std::vector<std::string>& options = {}) {
    std::vector<std::string> words{"record", "-qfo", kSession, "--trace", "nvtx"};
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("--");
    words.insert(words.end(), program.begin(), program.end());
    return words;
}

/// It leads a process group of its own, and talks into the file "log".
ChildProcess start(std::vector<std::string> words) {
    fs::remove("log");
    fs::remove("ready");
    // A shell that starts tests in the background leaves Ctrl+C ignored.
    std::signal(SIGINT, SIG_DFL);
    words.insert(words.begin(), "warpglass");
    return ChildProcess({installation::commandLine(), words, environmentWith({}), {}, fs::absolute("log")});
}

bool comesToSay(std::string_view text) {
    return eventually([text] { return readFile("log").find(text) != std::string::npos; });
}

bool isComplete() {
    return summaryOf(kSession)["complete"];
}

std::string rangeCounts() {
    return query(kSession, "SELECT name, count(*) FROM ranges GROUP BY 1");
}

/// Ends the daemon, which is no child of this process, and waits until it has seen that.
void endDaemon() {
    writeFile("enough", "");
    const std::string map = "/proc/" + ofTracedProcesses(kSession, "pid") + "/maps";
    EXPECT_TRUE(eventually([&] { return readFile(map).empty(); }));
    fs::remove("enough");
}

TEST(Daemon, IsNamedWaitedForAndRecordedWhole) {
    const Outcome outcome = warpglass(recording({jobProgram(), "daemon", "100"}));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                HasSubstr("Waiting for job-program daemon 100 (pid " + ofTracedProcesses(kSession, "pid")));
    EXPECT_EQ(rangeCounts(), "daemon|100");
    EXPECT_TRUE(isComplete());
}

TEST(Daemon, CtrlCEndsTheWaitAndLeavesItRunning) {
    ChildProcess recorder = start(recording({"sh", "-c", "\"$0\" daemon 6000; exit 3", jobProgram()}));
    ASSERT_TRUE(comesToSay("Press Ctrl+C to stop waiting"));
    recorder.sendSignal(SIGINT);
    EXPECT_EQ(recorder.wait().code, 3);
    const std::string pid = ofTracedProcesses(kSession, "pid");
    EXPECT_THAT(readFile("log"), HasSubstr("Not recorded to the end: job-program daemon 6000 (pid " + pid));
    EXPECT_FALSE(isComplete());
    EXPECT_THAT(readFile("/proc/" + pid + "/maps"), HasSubstr("job-program"));
    endDaemon();
}

TEST(Daemon, GetsASignalToTheRecorderAndIsStoppedAtTheTimeout) {
    ChildProcess recorder = start(recording({jobProgram(), "daemon", "6000"}));
    ASSERT_TRUE(comesToSay("Waiting for"));
    kill(recorder.pid(), SIGTERM);
    EXPECT_EQ(recorder.wait().code, 0);
    EXPECT_EQ(warningsOf(kSession), "children_left");
    EXPECT_FALSE(fs::exists("/proc/" + ofTracedProcesses(kSession, "pid")));

    warpglass(recording({jobProgram(), "daemon", "6000"}, {"--timeout", "1"}));
    EXPECT_EQ(warningsOf(kSession), "timeout");
    EXPECT_FALSE(fs::exists("/proc/" + ofTracedProcesses(kSession, "pid")));
}

TEST(Daemon, NeedNotBeWaitedForAndMattersOnlyIfItRecords) {
    warpglass(recording({"sh", "-c", "\"$0\" daemon 6000; sleep 0.5", jobProgram()}, {"--wait", "program"}));
    EXPECT_EQ(warningsOf(kSession), "children_left");
    EXPECT_FALSE(isComplete());
    endDaemon();
    EXPECT_THAT(warpglass(recording({"sh", "-c", "sleep 3 &"}, {"--wait", "program"})).err,
                HasSubstr("note: Not recorded to the end: sleep 3"));
    EXPECT_TRUE(isComplete());
}

TEST(Daemon, TheCtrlCThatEndsTheProgramLetsItsChildrenFinish) {
    ChildProcess recorder =
        start(recording({"sh", "-c", "\"$0\" daemon 100; touch ready; exec sleep 60", jobProgram()}));
    ASSERT_TRUE(eventually([] { return fs::exists("ready"); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    recorder.sendSignal(SIGINT);
    EXPECT_EQ(recorder.wait().code, 128 + SIGINT);
    EXPECT_EQ(rangeCounts(), "daemon|100");
}

class Privileges : public testing::Test {
protected:
    void SetUp() override {
        if (geteuid() != 0) {
            GTEST_SKIP() << "only root has privileges to drop";
        }
    }

    /// LeakSanitizer cannot look into a process that has changed its user.
    const std::vector<std::string> environment{"ASAN_OPTIONS=detect_leaks=0"};
};

TEST_F(Privileges, AProcessThatDropsThemIsRecordedOverManyBlocks) {
    EXPECT_EQ(warpglass(recording({jobProgram(), "drop", "20000"}), environment).status, 0);
    EXPECT_EQ(rangeCounts(), "as nobody|20000;as root|1;worker|20000");
    EXPECT_TRUE(isComplete());
}

TEST_F(Privileges, AProgramOfAnotherUserIsRecordedFromAnInstallationThatIsClosedToIt) {
    fs::create_directories("private/bin");
    fs::create_directories("private/lib/warpglass");
    fs::copy_file(installation::commandLine(), "private/bin/warpglass");
    for (const fs::directory_entry& part : fs::directory_iterator(installation::collector().parent_path())) {
        if (part.is_regular_file()) {
            fs::copy_file(part, "private/lib/warpglass" / part.path().filename());
        }
    }
    const auto record = [this](const std::vector<std::string>& options) {
        std::vector<std::string> words = recording({jobProgram(), "su", "5"}, options);
        words.insert(words.begin(), "private/bin/warpglass");
        EXPECT_EQ(runProgram(words, environment).status, 0);
        return rangeCounts();
    };
    EXPECT_EQ(record({}), "range|5");
    EXPECT_EQ(record({"--delay", "1000"}), "");
}

TEST_F(Privileges, AProcessThatBecomesRootOutOfSightIsNamedUnlessItIsRecorded) {
    const auto recordAsNobody = [this](const std::string& script) {
        const std::string capabilities = "+setuid,+dac_override";
        return runProgram({"setpriv", "--reuid=65534", "--inh-caps", capabilities, "--ambient-caps", capabilities,
                           installation::commandLine(), "record", "-fo", kSession, "--", "setpriv", "--reuid=0", "sh",
                           "-c", script, jobProgram()},
                          environment);
    };
    if (recordAsNobody(R"("$0" gpu 3; true)").status != 0) {
        GTEST_SKIP() << "setpriv cannot hand on capabilities here";
    }
    EXPECT_TRUE(isComplete());
    EXPECT_THAT(recordAsNobody(R"(exec env -i sleep 3)").err, HasSubstr("Not recorded: sleep 3 (pid"));
    EXPECT_FALSE(isComplete());
}

TEST(Unrecorded, AChildThatCanWriteNoSpoolIsNamed) {
    for (const char* mode : {"no-files", "no-room"}) {
        const Outcome outcome = warpglass(recording({jobProgram(), mode}));
        EXPECT_THAT(outcome.err, HasSubstr("Not recorded: process " + outcome.out)) << mode;
        EXPECT_FALSE(isComplete());
    }
}

TEST(Unrecorded, AProcessThatUsesAGpuWithoutTheCollectorIsNamed) {
    fs::create_directory("dev");
    writeFile("dev/nvidia-uvm", "-");
    // A sanitizer's leak check is a second process with the same memory map, which may be seen too.
    const Outcome outcome =
        warpglass({"record", "-o", kSession, "--", "sh", "-c",
                   R"("$0" gpu 4 & env -i ASAN_OPTIONS=detect_leaks=0 "$0" gpu 3; wait)", jobProgram()});
    EXPECT_THAT(outcome.err, testing::ContainsRegex("though it used a GPU: job-program gpu 3 .pid [0-9]+.\\. "));
    EXPECT_FALSE(isComplete());
}

enum class Addressee : std::uint8_t { Recorder, Group, EachProcess, Parent };

constexpr std::array kAddresseeNames{"ToTheRecorder", "ToTheGroup", "ToEachProcess", "ToTheParent"};

class Signals : public testing::TestWithParam<Addressee> {
protected:
    /// The program's and its parent's.
    static std::vector<int> awaitPids() {
        EXPECT_TRUE(eventually([] { return fs::exists("ready"); })) << readFile("log");
        const std::vector<std::string> pids = split(readFile("ready"), ' ');
        return {std::stoi(pids.at(0)), std::stoi(pids.at(1))};
    }

    static void send(const ChildProcess& recorder, const std::vector<int>& others, int signal) {
        if (GetParam() == Addressee::Parent) {
            kill(others.back(), signal);
            return;
        }
        kill(GetParam() == Addressee::Group ? -recorder.pid() : recorder.pid(), signal);
        if (GetParam() == Addressee::EachProcess) {
            for (const int pid : others) {
                kill(pid, signal);
            }
        }
    }
};

INSTANTIATE_TEST_SUITE_P(, Signals,
                         testing::Values(Addressee::Recorder, Addressee::Group, Addressee::EachProcess,
                                         Addressee::Parent),
                         [](const auto& choice) { return kAddresseeNames.at(choice.index); });

TEST_P(Signals, EachReachesTheProgramOnceAndItsStatusComesBack) {
    ChildProcess recorder = start(recording({jobProgram(), "signals"}));
    const std::vector<int> others = awaitPids();
    for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGXCPU, SIGRTMIN + 1}) {
        send(recorder, others, signal);
    }
    EXPECT_EQ(recorder.wait().asShellStatus(), 46);
    EXPECT_EQ(summaryOf(kSession)["exit_status"], 46);
}

TEST_P(Signals, ReachAProgramInAGroupOfItsOwnOnce) {
    ChildProcess recorder = start(recording({jobProgram(), "signals", "1"}));
    const std::vector<int> others = awaitPids();
    EXPECT_TRUE(eventually([&] { return getpgid(others.back()) != recorder.pid(); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    send(recorder, others, SIGUSR1);
    EXPECT_EQ(recorder.wait().asShellStatus(), 41);
}

TEST(SignalsAsFromTimeout, ToTheRecorderAndThenItsGroupAreOne) {
    ChildProcess recorder = start(recording({jobProgram(), "signals"}));
    ASSERT_TRUE(eventually([] { return fs::exists("ready"); }));
    kill(recorder.pid(), SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    kill(-recorder.pid(), SIGTERM);
    EXPECT_EQ(recorder.wait().asShellStatus(), 41);
}

TEST(Supervisor, PassesNoSignalBackThatOnlySaysReadyAndItsLossIsReported) {
    EXPECT_EQ(warpglass(recording({"sh", "-c", "kill -USR1 $PPID; sleep 0.5; exit 7"})).status, 7);
    fs::remove(kSession);
    const Outcome outcome = warpglass(recording({"sh", "-c", "sleep 0.5; kill -KILL $PPID"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("supervisor was killed"));
    EXPECT_FALSE(isComplete());
}

TEST(ShortLivedChildren, TakeLittleDiskWhileTheProgramRuns) {
    const Outcome outcome = warpglass(recording({"sh", "-c", "\"$0\" children 500; du -sk .", jobProgram()}));
    EXPECT_LT(std::stoi(outcome.out), 500 * 30);
    EXPECT_EQ(rangeCounts(), "child|500");
}

TEST(Ranks, AreTakenFromEachProcessAndTheNearestLauncherWins) {
    const auto ranksOf = [](const std::string& script, const std::vector<std::string>& around = {}) {
        warpglass(recording({"sh", "-c", script, jobProgram()}), around);
        return ofTracedProcesses(kSession, "coalesce(rank, '-')");
    };
    EXPECT_EQ(ranksOf(R"(for r in 1 0; do RANK=$r "$0" ranges 1; done; "$0" ranges 1; RANK=first "$0" ranges 1)"),
              "1;0;-;-");
    EXPECT_EQ(ranksOf(R"(SLURM_PROCID=1 RANK=5 "$0" ranges 1; SLURM_PROCID=0 PMI_RANK=3 "$0" ranges 1)"), "5;3");
    EXPECT_EQ(ranksOf(R"(OMPI_COMM_WORLD_RANK=2 "$0" ranges 1; "$0" ranges 1)", {"RANK=7"}), "2;7");
    EXPECT_EQ(ranksOf(R"("$0" ranges 1; SLURM_STEP_ID=0 "$0" ranges 1)", {"SLURM_JOB_ID=9", "SLURM_PROCID=0"}), "-;0");
}

TEST(Ranks, TheOneInTheSessionsNameOutweighsAStrayOne) {
    warpglass({"record", "-o", "run.%q{PMI_RANK}.wgdb", "--", jobProgram(), "ranges", "1"}, {"RANK=0", "PMI_RANK=3"});
    EXPECT_EQ(ofTracedProcesses("run.3.wgdb", "rank"), "3");
}

TEST(Ranks, OneRecordingAroundMpirunLabelsThemAll) {
    if (runProgram({"mpirun", "--version"}).status != 0) {
        GTEST_SKIP() << "mpirun is not on PATH";
    }
    const Outcome outcome = warpglass(recording({"mpirun", "--allow-run-as-root", "--oversubscribe", "--mca",
                                                 "plm_rsh_agent", "false", "-n", "3", jobProgram(), "ranges", "2"}));
    EXPECT_EQ(query(kSession, "SELECT rank, count(*) FROM ranges JOIN processes USING (process) GROUP BY 1"),
              "0|2;1|2;2|2")
        << outcome.err;
}

TEST(Output, IsNotReplacedByARunThatFailsAndRecordsNothing) {
    warpglass(recording({jobProgram(), "ranges", "3"}));
    const std::string before = readFile(kSession);
    const Outcome outcome = warpglass(recording({"sh", "-c", "exit 5"}));
    EXPECT_EQ(outcome.status, 5);
    EXPECT_THAT(outcome.err, HasSubstr("'run.wgdb' was left as it was. The program exited with status 5."));
    EXPECT_EQ(readFile(kSession), before);
    EXPECT_THAT(listing(), testing::ElementsAre("run.wgdb"));

    EXPECT_EQ(warpglass(recording({"sh", "-c", "\"$0\" ranges 1; exit 5", jobProgram()})).status, 5);
    EXPECT_EQ(rangeCounts(), "range|1");
    EXPECT_THAT(listing(), testing::ElementsAre("run.wgdb"));
}

TEST(Output, IsRefusedToOthersWhileItIsRecorded) {
    ChildProcess first = start(recording({jobProgram(), "daemon", "6000"}));
    ASSERT_TRUE(comesToSay("Waiting for"));
    expectRefusal(recording({"touch", "ran"}), "a recording that is still running");
    expectRefusal({"import", installation::demoSession(), "-fo", "./run.wgdb"}, "a recording that is still running");
    writeFile("enough", "");
    EXPECT_EQ(first.wait().code, 0);
    EXPECT_TRUE(isComplete());
    EXPECT_THAT(listing(), testing::ElementsAre("enough", "log", "run.wgdb"));
}

/// Kills the recorder once the program has run.
void leaveSpoolsBehind(const std::string& rangeCount) {
    ChildProcess recorder =
        start(recording({"sh", "-c", R"("$0" ranges "$1"; touch ready; sleep 1)", jobProgram(), rangeCount}));
    ASSERT_TRUE(eventually([] { return fs::exists("ready"); }));
    kill(recorder.pid(), SIGKILL);
    recorder.wait();
}

TEST(LeftOverSpools, BelongToTheirOwnSessionUnderAnyName) {
    leaveSpoolsBehind("2");
    for (const std::string ending : {"", "-journal"}) {
        std::error_code hasNoJournal;
        fs::rename("run.wgdb" + ending, "first.wgdb" + ending, hasNoJournal);
    }
    leaveSpoolsBehind("5");
    EXPECT_EQ(summaryOf("first.wgdb")["totals"]["ranges"], 2);
    EXPECT_EQ(summaryOf(kSession)["totals"]["ranges"], 5);

    fs::remove("run.wgdb-journal");
    writeFile(kSession, R"([{"ph": "X", "name": "another tool's", "pid": 1, "tid": 1, "ts": 0, "dur": 1}])");
    EXPECT_THAT(warpglass({"summary", kSession}).out, HasSubstr("another tool's"));
    fs::copy_file(sourceFolder() / "tests/data/format-1.wgdb", kSession, fs::copy_options::overwrite_existing);
    EXPECT_THAT(warningsOf(kSession), Not(HasSubstr("unfinished")));
}

TEST(LeftOverSpools, StillHoldTheFileThatWasToBeReplaced) {
    writeFile(kSession, "precious");
    leaveSpoolsBehind("0");
    const std::string warnings = summaryOf(kSession)["warnings"].dump();
    const std::size_t start = warnings.rfind("run.wgdb.spool-");
    EXPECT_EQ(readFile(warnings.substr(start, warnings.find('\'', start) - start)), "precious");
}

} // namespace
} // namespace wg::test
