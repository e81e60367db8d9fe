// Recordings that end badly, and those of many processes.
#include "collector/spool/format.h"
#include "core/base/installation.h"
#include "core/base/text.h"
#include "core/base/tools.h"
#include "core/import/open.h"
#include "core/import/spool/spool_importer.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <random>
#include <set>
#include <thread>

namespace wg::test {
namespace {

constexpr int kCountedRanges = 200;

/// The program prints its pid, a dot for each range that it has finished, and "end".
std::string awaitOutput(std::string_view part) {
    eventually([part] { return readFile("log").find(part) != std::string::npos; });
    return readFile("log");
}

void killAndCheck(bool killsRecorder, std::chrono::microseconds delay) {
    const fs::path file = fs::absolute("run.wgdb");
    fs::remove("log");
    ChildProcess recorder(
        {installation::commandLine(),
         {"warpglass", "record", "-qfo", file, "--trace", "nvtx", "--", testPart("nvtx-program"), "count"},
         environmentWith({}),
         {},
         fs::absolute("log")});
    const std::string start = awaitOutput(";");
    const int programPid = std::stoi(start.substr(start.find("pid ") + 4));
    std::this_thread::sleep_for(delay);
    // The program waits to be told before it ends, so its pid is still its own.
    kill(killsRecorder ? recorder.pid() : programPid, SIGKILL);
    EXPECT_EQ(recorder.wait().asShellStatus(), 128 + SIGKILL);
    if (killsRecorder) {
        ASSERT_THAT(awaitOutput("end"), HasSubstr("end"));
        kill(programPid, SIGKILL);
    }
    const std::string log = readFile("log").substr(start.find(';') + 1);
    const auto finished = static_cast<std::int64_t>(std::min(log.find_first_not_of('.'), log.size()));
    EXPECT_TRUE(!killsRecorder || finished == kCountedRanges);

    const SessionPtr session = openSession(file, ignoreProgress);
    EXPECT_FALSE(session->catalog.info.complete);
    const std::vector<std::string> found = split(
        query(session->storePath, "SELECT count(*), count(DISTINCT name), coalesce(max(name + 1), 0) FROM ranges"),
        '|');
    EXPECT_THAT(found, testing::Each(found[0]));
    EXPECT_THAT(std::stoll(found[0]) - finished, testing::AnyOf(0, 1));
}

class Kills : public testing::TestWithParam<std::uint32_t> {};

TEST_P(Kills, OfEitherSideLeaveEveryFinishedRangeAndNoOther) {
    std::mt19937 random(GetParam());
    for (int round = 0; round < 50; ++round) {
        SCOPED_TRACE(round);
        killAndCheck(random() % 2 == 0, std::chrono::microseconds(random() % 30'000));
    }
}
INSTANTIATE_TEST_SUITE_P(Seeded, Kills, testing::Values(1, 2, 3, 4));

TEST(Spool, CutAtAnyByteOfItsRecordsHoldsAPrefixOfThem) {
    fs::create_directory("spools");
    runProgram({testPart("nvtx-program"), "kill"}, {"NVTX_INJECTION64_PATH=" + installation::collector().string(),
                                                    spool::kFolderVariable + ("=" + fs::absolute("spools").string())});
    const fs::path file = listSpools("spools").at(0);
    // Each as it would be had the process written no more.
    const std::vector<std::string> prefixes{"finished;unfinished open", "finished", "finished open", ""};
    auto expected = prefixes.begin();
    std::set<std::string> seen;
    for (std::size_t bytes = readFile(file).find_last_not_of('\0') + 8; bytes > 0;
         bytes -= bytes > spool::kHeaderBytes - 8 ? 1 : std::min<std::size_t>(bytes, 4099)) {
        fs::resize_file(file, bytes);
        const SessionPtr session = openSession("spools", ignoreProgress);
        expected = std::find(
            expected, prefixes.end(),
            query(session->storePath, "SELECT name FROM ranges UNION ALL SELECT name || ' open' FROM open_ranges"));
        ASSERT_NE(expected, prefixes.end()) << bytes;
        // Only a cut between two blocks, or after the last record, cannot be seen.
        EXPECT_TRUE(!session->catalog.info.complete || bytes == spool::kHeaderBytes || expected == prefixes.begin())
            << bytes;
        seen.insert(*expected);
    }
    EXPECT_EQ(seen.size(), prefixes.size());
}

TEST(Endings, WithoutExitHandlersLoseNoFinishedRange) {
    for (const auto& [mode, status, ranges] :
         {std::tuple("exit", 0, "1"), {"exec", 0, "9"}, {"crash", 128 + SIGABRT, "1"}}) {
        SCOPED_TRACE(mode);
        const Outcome outcome = warpglass({"record", "-fo", "run.wgdb", "--", testPart("nvtx-program"), mode});
        EXPECT_EQ(outcome.status, status);
        EXPECT_EQ(outcome.err.find("SIGABRT") != std::string::npos, status != 0);
        EXPECT_EQ(query("run.wgdb", "SELECT count(*) FROM ranges"), ranges);
        EXPECT_EQ(query("run.wgdb", "SELECT name FROM open_ranges"), "unfinished");
    }
}

TEST(LongRuns, LeaveTheProgramsMemoryFlatAndDropNothing) {
    const Outcome outcome = warpglass({"record", "-qo", "run.wgdb", "--", testPart("nvtx-program"), "flood", "200000"});
    // It wrote some 13 MiB meanwhile.
    EXPECT_LT(std::stol(split(outcome.out, ' ').at(1)), 1024);
    EXPECT_EQ(summaryOf("run.wgdb")["totals"]["ranges"], 200'000);
}

TEST(AFullDisk, EndsTheRecordingNotTheProgramAndKeepsWhatWasSaved) {
    fs::create_directory("disk");
    const auto onSmallDisk = [](const std::string& script) {
        return runProgram({"unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=3m none disk && " + script,
                           installation::commandLine(), testPart("nvtx-program")});
    };
    if (onSmallDisk("true").status != 0) {
        GTEST_SKIP() << "this user cannot mount a small disk";
    }
    const Outcome outcome =
        onSmallDisk(R"("$0" record -o disk/run.wgdb -- "$1" flood 200000; echo "$?"; cp -r disk kept)");
    EXPECT_THAT(outcome.out, testing::MatchesRegex("[0-9.]+ -?[0-9]+\n2\n"));
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("full"), HasSubstr("The raw recording was kept")));
    const nlohmann::json summary = summaryOf("kept/run.wgdb");
    EXPECT_THAT(summary["totals"]["ranges"].get<int>(), testing::AllOf(testing::Gt(10'000), testing::Lt(200'000)));
    EXPECT_THAT(summary["warnings"].dump(), HasSubstr("No space left on device"));
}

TEST(Children, OfPythonsMultiprocessingAreFollowedWhicheverWayTheyStart) {
    if (findCudaTool("python3").empty()) {
        GTEST_SKIP() << "python3 is not on PATH";
    }
    writeFile("pool.py", R"(import ctypes, multiprocessing, sys
def work(name):
    ctypes.CDLL(sys.argv[1]).annotate(name.encode())
if __name__ == "__main__":
    work("parent")
    for method in ("fork", "spawn", "forkserver"):
        child = multiprocessing.get_context(method).Process(target=work, args=(method,))
        child.start()
        child.join()
)");
    const Outcome outcome =
        warpglass({"record", "-o", "run.wgdb", "--", "python3", "pool.py", testPart("libnvtx-library.so")});
    if (outcome.err.find("ASan runtime") != std::string::npos) {
        GTEST_SKIP() << "Python cannot load a library built with ASan";
    }
    EXPECT_EQ(query("run.wgdb", "SELECT group_concat(name) FROM ranges GROUP BY process ORDER BY 1"),
              "fork;forkserver;parent;spawn")
        << outcome.err;
}

TEST(Children, AreFollowedThroughAShellAndListedWithTheirEvents) {
    const Outcome outcome = warpglass(
        {"record", "-o", "run.wgdb", "--", "sh", "-c", R"("$0" all; exec "$0" fork)", testPart("nvtx-program")});
    EXPECT_THAT(outcome.err, HasSubstr(", 9 events"));
    std::vector<std::int64_t> counts;
    const nlohmann::json processes = summaryOf("run.wgdb")["processes"];
    std::ranges::transform(processes, std::back_inserter(counts),
                           [](const nlohmann::json& process) { return process["events"].get<std::int64_t>(); });
    EXPECT_THAT(counts, testing::UnorderedElementsAre(9, 2, 1));
}

TEST(Ranks, EachRecordsUnderItsOwnNameAndTheyMerge) {
    const fs::path mpirun = findCudaTool("mpirun");
    if (mpirun.empty()) {
        GTEST_SKIP() << "mpirun is not on PATH";
    }
    const Outcome outcome =
        runProgram({mpirun, "--allow-run-as-root", "--oversubscribe", "--mca", "plm_rsh_agent", "false", "-n", "4",
                    installation::commandLine(), "record", "-qo", "run.%q{OMPI_COMM_WORLD_RANK}.wgdb", "--trace",
                    "nvtx", "--", testPart("nvtx-program"), "all"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    ASSERT_EQ(warpglass({"import", "run.0.wgdb", "run.1.wgdb", "run.2.wgdb", "run.3.wgdb", "-o", "job.wgdb"}).status,
              0);
    EXPECT_EQ(query("job.wgdb", "SELECT rank, count(*) FROM ranges JOIN processes USING (process) GROUP BY 1"),
              "0|8;1|8;2|8;3|8");
}

TEST(Ranks, SlurmsAndTorchrunsVariablesWorkAndAPlainPercentSignStays) {
    for (const std::string variable : {"SLURM_PROCID", "RANK"}) {
        warpglass(
            {"record", "-o", fmt::format("%q{{{0}}}-{0}", variable), "--", testPart("job-program"), "ranges", "1"},
            {variable + "=5"});
        EXPECT_EQ(ofTracedProcesses("5-" + variable, "rank"), "5");
    }
    EXPECT_EQ(warpglass({"record", "-o", "100%.wgdb", "--", "true"}).status, 0);
    EXPECT_TRUE(fs::exists("100%.wgdb"));
    expectRefusal({"record", "-o", "run.%q{UNSET_RANK}.wgdb", "--", "true"}, "UNSET_RANK, which is not set");
}

} // namespace
} // namespace wg::test
