// Keeping part of a run.
#include "core/base/text.h"
#include "core/run/launch/console_log.h"
#include "core/run/record/recorder.h"
#include "tests/support/harness.h"

namespace wg::test {
namespace {

TEST(Capture, ADelayAndADurationKeepOneStretchWhileTheProgramRunsOn) {
    const Outcome outcome = warpglass({"record", "-o", "run.wgdb", "--delay", "1.5", "--duration", "0.5", "--",
                                       testPart("nvtx-program"), "tick", "220"});
    EXPECT_THAT(outcome.out, testing::EndsWith("tick 219\n"));
    // A tick takes at least 10 ms.
    EXPECT_EQ(query("run.wgdb", "SELECT min(name + 0) > 0, count(*) <= 51, max(name + 1) - min(name + 0) = count(*) "
                                "FROM ranges WHERE name != 'tenth'"),
              "1|1|1");
    EXPECT_EQ(query("run.wgdb", "SELECT count(*) FROM open_ranges"), "0");
}

TEST(Capture, ANamedRangeKeepsItselfAndWhatIsInsideEachTime) {
    warpglass({"record", "-o", "run.wgdb", "--capture-range", "tenth", "--", testPart("nvtx-program"), "tick", "25"});
    EXPECT_EQ(query("run.wgdb", "SELECT name FROM ranges ORDER BY start_ns"), "tenth;0;tenth;10;tenth;20");
    expectRefusal({"record", "--capture-range", "a", "--profile-from-start", "off", "--", "true"}, "not both");
    expectRefusal({"record", "--delay", "1", "--metrics", "basic", "--", "true"}, "Capture an NVTX range instead");
}

TEST(Live, APictureOfALongRunHasItsLatestEventsAndAllOfItsTotals) {
    Catalog catalog{
        .names = {{EventKind::Range, "early"}, {EventKind::Range, "late"}}, .processes = {{}}, .tracks = {{}}};
    LiveTail tail;
    const auto count = static_cast<std::int64_t>(LiveTail::kKeptEvents) + 1000;
    for (std::int64_t number = 0; number < count; ++number) {
        tail.add(
            {EventKind::Range, {500 + number * 10, 503 + number * 10}, {}, static_cast<NameId>(number < 600 ? 0 : 1)});
    }
    const LivePicture picture = tail.picture(catalog, {});
    EXPECT_EQ(picture.latest->index.events, LiveTail::kKeptEvents + 1);
    EXPECT_EQ(picture.latest->index.wallNs, (count - 1) * 10 + 3);
    EXPECT_EQ(picture.wholeFromNs, 9990);
    const SummaryRow& early = picture.summary.rows(SummaryGroup::Ranges).at(1);
    EXPECT_EQ(picture.latest->catalog.name(early.name).full, "early");
    EXPECT_EQ(early.totalNs, 1800);
    EXPECT_FALSE(tail.hasNews());
}

TEST(ConsoleLog, KeepsBothEndsOfAFloodAndTheLastStateOfAProgressBar) {
    ConsoleLog log;
    for (int number = 0; number < 30'000; ++number) {
        log.add(number, fmt::format("{}\n", number));
    }
    for (int percent = 0; percent <= 10'000; ++percent) {
        log.add(40'000 + percent, fmt::format("\r\x1b[1m{}", percent));
    }
    const std::vector<ConsoleLine> lines = log.lines();
    ASSERT_EQ(lines.size(), ConsoleLog::kFirstLines + ConsoleLog::kLastLines + 2);
    EXPECT_EQ(lines[ConsoleLog::kFirstLines].text, "[10,000 lines left out]");
    EXPECT_EQ(lines[ConsoleLog::kFirstLines + 1].text, "15000");
    EXPECT_EQ(lines.back().text, "10000");
    EXPECT_EQ(lines.back().timeNs, 40'000);
}

} // namespace
} // namespace wg::test
