// No secret in what is stored, exported or reported.
#include "core/base/installation.h"
#include "core/import/open.h"
#include "core/run/record/recorder.h"
#include "tests/support/harness.h"

#include <nlohmann/json.hpp>

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Not;

auto isMasked() {
    return AllOf(HasSubstr("REDACTED"), Not(HasSubstr("madeUp")));
}

void expectNoneIsExportedOrReported(const fs::path& file) {
    for (const char* output : {"export.json", "export.wgdb"}) {
        ASSERT_EQ(warpglass({"export", file, "-fo", output}).status, 0);
        EXPECT_THAT(readFile(output), isMasked()) << output;
    }
    SessionReader(openSession(file, ignoreProgress)).saveAs("saved.wgdb", {}, ignoreProgress);
    EXPECT_THAT(readFile("saved.wgdb"), isMasked());
    EXPECT_EQ(summaryOf("saved.wgdb")["totals"], summaryOf(file)["totals"]);
    for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
             {"summary", file},
             {"summary", file, "--format", "json"},
             {"query", file,
              "SELECT command, '$ ' || command FROM processes UNION ALL SELECT text, "
              "0 FROM console UNION ALL SELECT name, domain FROM ranges UNION ALL "
              "SELECT value->>'environment', 0 FROM wg_meta WHERE key = 'run' AND value != ''"}}) {
        const Outcome outcome = warpglass(command);
        EXPECT_THAT(outcome.out + outcome.err, isMasked()) << command.front();
    }
    for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
             {"analyze", file, "-f", "--html", "page.html"}, {"compare", file, file, "-f", "--html", "page.html"}}) {
        ASSERT_EQ(warpglass(command).status, 0) << command.front();
        EXPECT_THAT(readFile("page.html"), Not(HasSubstr("madeUp"))) << command.front();
    }
}

TEST(Secrets, ReachTheProgramButNeitherItsSpoolNorItsSession) {
    if (!fs::exists(installation::collector())) {
        GTEST_SKIP() << "this build has no collector";
    }
    setenv("INHERITED_TOKEN", "madeUpFour", 1);
    const std::string script =
        R"(echo "$HF_TOKEN" "$@"; "$0" ranges 1 "$@" "$HF_TOKEN"; cat "$WARPGLASS_SPOOL_DIR"/*.wgspool >spool)";
    Recorder({.run = {.executable = "sh",
                      .arguments = {"-c", script, testPart("job-program"), "--api-key=madeUpOne", "--password",
                                    "madeUp two", "--size", "4096", "madeUpFour"},
                      .environment = {"HF_TOKEN=madeUpThree", "OMP_NUM_THREADS=4"}},
              .output = "run.wgdb",
              .consoleFile = fs::absolute("console")})
        .run({});
    unsetenv("INHERITED_TOKEN");
    EXPECT_EQ(readFile("console"), "madeUpThree --api-key=madeUpOne --password madeUp two --size 4096 madeUpFour\n");
    EXPECT_THAT(readFile("spool"), isMasked());
    EXPECT_THAT(readFile("run.wgdb"), AllOf(isMasked(), HasSubstr("OMP_NUM_THREADS=4")));
    EXPECT_THAT(ofTracedProcesses("run.wgdb", "command"),
                testing::EndsWith("ranges 1 --api-key=REDACTED --password REDACTED --size 4096 REDACTED REDACTED"));
    expectNoneIsExportedOrReported("run.wgdb");
    EXPECT_THAT(warpglass({"nvprof", "true", "--token", "madeUpFive"}).err, isMasked());
}

TEST(Secrets, OfAnOlderSessionStayInItsFileAlone) {
    for (const std::string format : {"format-1", "format-2"}) {
        fs::copy_file(sourceFolder() / "tests/data" / (format + ".wgdb"), format);
        Database(format, Database::Mode::Write).execute(R"(
            UPDATE wg_meta SET value = json_object('executable', 'app', 'arguments', json_array('--password', 'madeUp madeUp'),
                                                   'environment', json_array('HF_TOKEN=madeUpOne')) WHERE key = 'run';
            UPDATE wg_processes SET command = 'app --password madeUp madeUp madeUpOne';
            UPDATE wg_names SET full = 'get https://alice:madeUp@host.example/' || id WHERE kind = 5;
            UPDATE wg_tracks SET domain = 'https://alice:madeUp@host.example/' WHERE domain != '';
            INSERT INTO wg_diagnostics VALUES (NULL, 1, 'metrics_refused', 'sudo warpglass record --env HF_TOKEN=madeUpOne -- app', 0))");
        if (format == "format-2") {
            Database(format, Database::Mode::Write)
                .execute("INSERT INTO wg_console VALUES (NULL, 0, 'Logged in with madeUpOne')");
            expectNoneIsExportedOrReported(format);
        }
        const std::string before = readFile(format);
        ASSERT_EQ(warpglass({"import", format, "-fo", "imported.wgdb"}).status, 0);
        EXPECT_THAT(readFile("imported.wgdb"), isMasked());
        EXPECT_THAT(summaryOf(format).dump(), AllOf(isMasked(), HasSubstr("get https://REDACTED@host.example/")));
        EXPECT_EQ(readFile(format), before);
    }
}

TEST(Secrets, InAnotherToolsFileAreMaskedAtImport) {
    writeFile("trace.json",
              R"([{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "serve --api-key madeUpOne"}},
                                {"ph": "X", "name": "GET https://cdn.example/w?Signature=madeUpTwo", "pid": 1, "tid": 1, "ts": 0, "dur": 1}])");
    expectNoneIsExportedOrReported("trace.json");
}

} // namespace
} // namespace wg::test
