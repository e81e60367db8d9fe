// Reading changes nothing and exposes nothing, and damage is never taken for data.
#include "core/base/installation.h"
#include "core/import/import.h"
#include "core/import/import_cache.h"
#include "core/output/report/summary_report.h"
#include "core/output/report/trace_report.h"
#include "core/storage/tables/page_checksums.h"
#include "tests/support/sample_events.h"
#include "tests/support/sample_traces.h"

#include <nlohmann/json.hpp>
#include <sqlite3.h>

namespace wg::test {
namespace {

constexpr std::size_t kSessionPageBytes = 4096;

fs::path makeSession() {
    writeFile("trace", pyTorchTrace(kernelEvent(std::string(10'000, 'k'))));
    importFiles({"trace"}, "run.wgdb", true, ignoreProgress);
    return "run.wgdb";
}

std::string answersOf(const SessionPtr& session) {
    SessionReader reader(session);
    std::ostringstream out;
    writeSummary(out, *session, ReportFormat::Json, 0);
    writeTrace(out, reader, {}, ReportFormat::Csv, ignoreProgress);
    return out.str();
}

/// As another program would, which knows nothing of checksums.
void editElsewhere(const fs::path& session, const char* sql) {
    sqlite3* handle = nullptr;
    sqlite3_open(session.c_str(), &handle);
    EXPECT_EQ(sqlite3_exec(handle, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(handle);
}

fs::perms permissionsOf(const fs::path& path) {
    return fs::status(path).permissions();
}

TEST(DamagedSession, AnyPageIsNoticedOrChangesNothing) {
    const std::string good = readFile(makeSession());
    const std::string right = answersOf(loadSession("run.wgdb", "run.wgdb"));
    int noticed = 0;
    for (std::size_t end = kSessionPageBytes; end <= good.size(); end += kSessionPageBytes) {
        // SQLite fills a page from its end, so this is a value.
        std::string damaged = good;
        ++damaged[end - 10];
        writeFile("run.wgdb", damaged);
        const std::string error =
            errorOf([&] { EXPECT_EQ(answersOf(loadSession("run.wgdb", "run.wgdb")), right) << end; });
        EXPECT_THAT(error, testing::AnyOf("no error", HasSubstr("'run.wgdb' is damaged")));
        noticed += error == "no error" ? 0 : 1;
    }
    EXPECT_GT(noticed, 5);
}

TEST(DamagedSession, OurOwnChangesKeepTheChecksums) {
    SessionReader reader(openSession(makeSession(), ignoreProgress));
    reader.saveAs("copy.wgdb", {{"here", {1, 2}}}, ignoreProgress);
    editBookmarks("run.wgdb", {}, Bookmark{"there", {3, 4}});
    EXPECT_TRUE(areAllPagesIntact("copy.wgdb"));
    EXPECT_TRUE(areAllPagesIntact("run.wgdb"));
}

TEST(DamagedSession, IsNotOneThatAnotherProgramChanged) {
    editElsewhere(makeSession(), "UPDATE wg_events SET duration = 5 WHERE kind = 0; CREATE TABLE notes(text)");
    editBookmarks("run.wgdb", {}, Bookmark{"there", {3, 4}});
    EXPECT_EQ(summaryOf("run.wgdb")["totals"]["kernel_ns"], 10);
    editElsewhere("run.wgdb", "PRAGMA journal_mode = WAL");
    EXPECT_EQ(queryImport("run.wgdb", "SELECT name FROM bookmarks"), "there");
    EXPECT_THAT(listing(), testing::ElementsAre("run.wgdb", "trace"));
}

TEST(DamagedCache, IsMadeAgain) {
    makeSession();
    const std::string right = answersOf(openSession("trace", ignoreProgress));
    const fs::path entry = openSession("trace", ignoreProgress)->storePath;
    const std::string good = readFile(entry);
    for (std::size_t end = kSessionPageBytes; end <= good.size(); end += 7 * kSessionPageBytes) {
        std::string damaged = good;
        ++damaged[end - 10];
        writeFile(entry, damaged);
        EXPECT_EQ(answersOf(openSession("trace", ignoreProgress)), right);
        EXPECT_TRUE(areAllPagesIntact(entry));
    }

    // As in an entry that is too large to be checked first.
    const SessionPtr open = openSession("trace", ignoreProgress);
    writeFile(entry, good.substr(0, kSessionPageBytes) + std::string(good.size() - kSessionPageBytes, '\1'));
    EXPECT_THAT(errorOf([&] { answersOf(open); }), HasSubstr("The cached import of 'trace' was damaged"));
    EXPECT_FALSE(fs::exists(entry));
}

TEST(Privacy, TheCacheIsItsUsersAlone) {
    const fs::path cache = fs::path(std::getenv("XDG_CACHE_HOME")) / "warpglass";
    fs::create_directories(cache);
    fs::permissions(cache, fs::perms::all);
    makeSession();
    summaryOf("trace");
    EXPECT_EQ(permissionsOf(cache), fs::perms::owner_all);
}

TEST(Privacy, AnOutputThatIsReplacedKeepsItsPermissions) {
    makeSession();
    constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
    std::vector<std::vector<std::string>> commands{{"import", "trace", "--force", "-o", "out.wgdb"},
                                                   {"export", "trace", "--force", "-o", "out.json"},
                                                   {"analyze", "trace", "--force", "--html", "out.html"}};
    if (fs::exists(installation::collector())) {
        commands.push_back({"record", "--force", "--quiet", "-o", "recorded.wgdb", "--", "true"});
    }
    for (const std::vector<std::string>& command : commands) {
        const std::string& output = command.at(4);
        writeFile(output, "old");
        fs::permissions(output, kPrivate);
        EXPECT_EQ(warpglass(command).status, 0);
        EXPECT_NE(readFile(output), "old");
        EXPECT_EQ(permissionsOf(output), kPrivate) << output;
    }
}

TEST(NoLocks, OpeningAndRecordingStillWork) {
    const std::vector<std::string> withoutLocks{"LD_PRELOAD=" + testPart("libno-locks.so").string(),
                                                "ASAN_OPTIONS=verify_asan_link_order=0"};
    for (const fs::path& file : {makeSession(), fs::path("trace")}) {
        const Outcome outcome = warpglass({"summary", file}, withoutLocks);
        EXPECT_THAT(outcome.out, HasSubstr("gemm")) << outcome.err;
    }
    if (fs::exists(installation::collector())) {
        const Outcome outcome = warpglass({"record", "-o", "new.wgdb", "--", "true"}, withoutLocks);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(summaryOf("new.wgdb")["source"], "warpglass");
    }
}

} // namespace
} // namespace wg::test
