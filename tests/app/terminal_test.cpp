// Progress and Ctrl+C, through real terminals, pipes and signals.
#include "core/base/child_process.h"
#include "core/base/text.h"
#include "tests/support/harness.h"
#include "tests/support/sample_sessions.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <regex>
#include <thread>

namespace wg::test {
namespace {

using namespace std::chrono_literals;

constexpr int kInterrupted = 128 + SIGINT;

/// Our end of a terminal or of a named pipe, which a command writes to.
class Outlet {
public:
    static Outlet terminal() {
        const int descriptor = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        termios modes{};
        EXPECT_EQ(unlockpt(descriptor) + tcgetattr(descriptor, &modes), 0);
        cfmakeraw(&modes);
        tcsetattr(descriptor, TCSANOW, &modes);
        return {descriptor, ptsname(descriptor)};
    }
    static Outlet pipe() {
        fs::remove("pipe");
        EXPECT_EQ(mkfifo("pipe", S_IRWXU), 0);
        return {open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC), "pipe"};
    }
    Outlet(const Outlet&) = delete;
    ~Outlet() { close(m_descriptor); }

    [[nodiscard]] const std::string& path() const { return m_path; }
    [[nodiscard]] const std::string& text() const { return m_text; }
    /// False if nothing was waiting.
    bool readSome() {
        std::array<char, 4096> room{};
        const ssize_t bytes = read(m_descriptor, room.data(), room.size());
        m_text.append(room.data(), static_cast<std::size_t>(std::max<ssize_t>(bytes, 0)));
        return bytes > 0;
    }
    const std::string& readAll() {
        while (readSome()) {
        }
        return m_text;
    }

private:
    Outlet(int descriptor, std::string path) : m_descriptor(descriptor), m_path(std::move(path)) {}

    int m_descriptor;
    std::string m_path;
    std::string m_text;
};

ChildProcess startWriting(const std::vector<std::string>& arguments, const std::string& out, const std::string& err) {
    Command command{.executable = "/bin/sh",
                    .arguments = {"sh", "-c", fmt::format(R"(exec env --default-signal=INT "$@" >{} 2>{})", out, err),
                                  "sh", testPart("../bin/warpglass")},
                    .environment = environmentWith({}),
                    .outputFile = "/dev/null"};
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return ChildProcess(command);
}

int statusOnceEnded(
    ChildProcess& command, const std::function<void()>& meanwhile = [] {}) {
    if (!eventually([&] {
            meanwhile();
            return command.poll().has_value();
        })) {
        command.sendSignal(SIGKILL);
    }
    return command.wait().asShellStatus();
}

/// Its trace fills a pipe many times over.
void writeLongRun() {
    writeNvprofFile("long.nvprof", R"(
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME(cbid, start, end, processId, threadId, correlationId, returnValue)
        SELECT cbid, end + 10 * i, end + 10 * i + 5, processId, threadId, 100 + i, 0
        FROM n, (SELECT * FROM CUPTI_ACTIVITY_KIND_RUNTIME ORDER BY end DESC LIMIT 1))");
    ASSERT_EQ(warpglass({"import", "long.nvprof", "-o", "long.wgdb"}).status, 0);
}

const std::vector<std::string> kLongTrace{"trace", "long.wgdb", "--format", "csv"};

TEST(Terminal, ASlowTraceShowsItsShareAndThenErasesIt) {
    writeLongRun();
    Outlet rows = Outlet::pipe();
    Outlet screen = Outlet::terminal();
    ChildProcess trace = startWriting(kLongTrace, rows.path(), screen.path());
    // It is as slow as its reader.
    while (!std::regex_search(screen.readAll(), std::regex("Copying \\d+%")) && !trace.poll()) {
        rows.readSome();
        std::this_thread::sleep_for(10ms);
    }
    EXPECT_EQ(statusOnceEnded(trace, [&] { rows.readAll(); }), 0);
    EXPECT_THAT(screen.readAll(),
                testing::AllOf(testing::ContainsRegex("Copying [0-9]+%"), testing::EndsWith("\r\x1b[K")));
    EXPECT_TRUE(rows.readAll() == warpglass(kLongTrace).out);
}

TEST(Terminal, RowsOnTheSameTerminalStayWhole) {
    writeLongRun();
    Outlet screen = Outlet::terminal();
    ChildProcess trace = startWriting(kLongTrace, screen.path(), screen.path());
    ASSERT_TRUE(eventually([&] { return screen.readSome(); }));
    for (int turn = 0; turn < 100; ++turn) {
        screen.readSome();
        std::this_thread::sleep_for(10ms);
    }
    EXPECT_EQ(statusOnceEnded(trace, [&] { screen.readAll(); }), 0);
    // Progress may stand at the start of a line, if it is erased before the row comes.
    const std::regex erasedProgress("^(\r\x1b\\[K[^\r]*\r)*\r\x1b\\[K");
    std::string shown;
    for (const std::string& line : split(screen.readAll(), '\n')) {
        shown += (line.starts_with('\r') ? std::regex_replace(line, erasedProgress, "") : line) + '\n';
    }
    const Outcome plain = warpglass(kLongTrace);
    EXPECT_TRUE(shown == plain.err + plain.out + '\n');
}

TEST(Terminal, CtrlCEndsAReportThatNobodyReadsAfterAWholeLine) {
    writeLongRun();
    for (const std::vector<std::string>& arguments :
         {kLongTrace, {"trace", "long.wgdb"}, {"nvprof", "-i", "long.wgdb", "--print-api-trace", "--log-file", "%1"}}) {
        Outlet rows = Outlet::pipe();
        ChildProcess command = startWriting(arguments, rows.path(), "errors");
        ASSERT_TRUE(eventually([&] { return rows.readSome(); }));
        command.sendSignal(SIGINT);
        EXPECT_EQ(statusOnceEnded(command), kInterrupted);
        EXPECT_THAT(rows.readAll(), testing::EndsWith("\n"));
        EXPECT_THAT(readFile("errors"), testing::EndsWith("Cancelled. The report is incomplete.\n"));
    }
}

TEST(Terminal, AnEndlessQueryShowsItsTimeAndStopsAtCtrlC) {
    writeLongRun();
    const std::string endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";
    // The second reads the index.
    for (const std::string& sql : {endless, endless + ", api_calls WHERE start_ns BETWEEN i % 9000 AND 20000"}) {
        Outlet screen = Outlet::terminal();
        ChildProcess command = startWriting({"query", "long.wgdb", sql}, "rows", screen.path());
        EXPECT_TRUE(eventually([&] { return std::regex_search(screen.readAll(), std::regex("for \\d+ s")); }));
        command.sendSignal(SIGINT);
        EXPECT_EQ(statusOnceEnded(command), kInterrupted);
        EXPECT_EQ(readFile("rows"), "");
    }
}

TEST(Terminal, CtrlCEndsNvprofWhileNobodyReadsItsLog) {
    writeLongRun();
    Outlet log = Outlet::pipe();
    ChildProcess command =
        startWriting({"nvprof", "-i", "long.wgdb", "--print-api-trace", "--log-file", log.path()}, "out", "errors");
    EXPECT_TRUE(eventually([&] { return log.readSome(); }));
    // Once it sleeps, the pipe is full.
    EXPECT_TRUE(eventually(
        [&] { return readFile(fmt::format("/proc/{}/stat", command.pid())).find(") S ") != std::string::npos; }));
    command.sendSignal(SIGINT);
    EXPECT_EQ(statusOnceEnded(command), kInterrupted);
}

TEST(Terminal, NvprofWritesALogThatItCannotReplace) {
    writeNvprofFile("run.nvprof");
    fs::create_directory("theirs");
    writeFile("theirs/log", "");
    fs::permissions("theirs", fs::perms::owner_read | fs::perms::owner_exec);
    // Root may otherwise write anywhere.
    std::vector<std::string> words;
    if (geteuid() == 0) {
        words = {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"};
    }
    words.insert(words.end(), {testPart("../bin/warpglass"), "nvprof", "-i", "run.nvprof", "--log-file", "theirs/log"});
    const Outcome outcome = runProgram(words);
    fs::permissions("theirs", fs::perms::owner_all);
    if (outcome.err.starts_with("setpriv")) {
        GTEST_SKIP() << outcome.err;
    }
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(readFile("theirs/log"), testing::HasSubstr("GPU activities"));
}

bool catchesInterrupts(int pid) {
    const std::string status = readFile(fmt::format("/proc/{}/status", pid));
    const std::uint64_t caught = std::stoull(status.substr(status.find("SigCgt:") + 7), nullptr, 16);
    return status.starts_with("Name:\twarpglass") && (caught >> (SIGINT - 1) & 1U) != 0;
}

TEST(Terminal, CtrlCBeforeTheOutputLeavesNothing) {
    writeNvprofFile("run.nvprof");
    ASSERT_EQ(warpglass({"import", "run.nvprof", "-o", "run.wgdb"}).status, 0);
    fs::create_directory("out");
    const std::vector<std::vector<std::string>> commands{
        {"summary", "run.wgdb"},
        {"trace", "run.wgdb"},
        {"tree", "run.wgdb"},
        {"analyze", "run.wgdb", "--html", "out/a.html"},
        {"metrics", "run.wgdb"},
        {"collectives", "run.wgdb"},
        {"compare", "run.wgdb", "run.wgdb"},
        {"export", "run.wgdb", "-o", "out/a.json"},
        {"export", "run.wgdb", "-o", "out/a.csv.gz"},
        {"export", "run.wgdb", "-o", "out/a.wgdb"},
        {"nvprof", "-i", "run.wgdb", "--log-file", "out/log"},
        {"nvprof", "-i", "run.wgdb", "--dependency-analysis", "--log-file", "out/log"}};
    for (const std::vector<std::string>& arguments : commands) {
        SCOPED_TRACE(shellWords(arguments));
        // The command waits for this lock, and so cannot be done before the signal comes.
        const Database locked("run.wgdb", Database::Mode::Write);
        locked.execute("BEGIN EXCLUSIVE");
        ChildProcess command = startWriting(arguments, "report", "errors");
        EXPECT_TRUE(eventually([&] { return command.poll() || catchesInterrupts(command.pid()); }));
        command.sendSignal(SIGINT);
        locked.execute("ROLLBACK");
        EXPECT_EQ(statusOnceEnded(command), kInterrupted);
        EXPECT_THAT(readFile("errors"), testing::EndsWith("Cancelled. Nothing was written.\n"));
        EXPECT_EQ(readFile("report"), "");
        EXPECT_THAT(listing("out"), testing::IsEmpty());
    }
}

} // namespace
} // namespace wg::test
