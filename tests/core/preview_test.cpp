#include "core/import/import.h"
#include "core/storage/preview/import_preview.h"
#include "core/storage/session_writer.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"
#include "tests/support/sample_traces.h"

#include <cmath>
#include <random>

namespace wg::test {
namespace {

using PreviewPlace = std::pair<Track, RowKind>;

PreviewPlace placeOf(const Track& track, EventKind kind) {
    const RowKind row = traitsOf(kind).row;
    return {traitsOf(row).scope == RowScope::Track ? track : Track{.process = track.process, .device = track.device},
            row};
}

/// The naive twin: each cell against all the events of its row.
void checkRow(const PreviewPicture& picture, const PreviewRow& row, const std::vector<StoredEvent>& events,
              const Catalog& catalog) {
    std::vector<std::tuple<std::int64_t, std::int64_t, std::string>> inView;
    double busyNs = 0;
    for (const Event& event : events) {
        busyNs += static_cast<double>(event.span.overlapNs(picture.span));
        if (event.span.touches(picture.span)) {
            inView.emplace_back(event.span.startNs, event.span.endNs, catalog.name(event.name).full);
        }
    }
    if (row.areCellsEvents) {
        decltype(inView) shown;
        std::map<std::uint32_t, std::int64_t> laneEndsNs;
        for (const PreviewCell& cell : row.cells) {
            shown.emplace_back(cell.span.startNs, cell.span.endNs, picture.names.at(indexOf(cell.name)).full);
            RC_ASSERT(std::exchange(laneEndsNs[cell.lane], cell.span.endNs) <= cell.span.startNs);
        }
        RC_ASSERT(std::ranges::is_permutation(shown, inView));
        return;
    }
    double shownNs = 0;
    for (const PreviewCell& cell : row.cells) {
        double cellNs = 0;
        for (const Event& event : events) {
            cellNs += static_cast<double>(event.span.overlapNs(cell.span));
            shownNs += static_cast<double>(
                TimeSpan{std::max(event.span.startNs, cell.span.startNs), std::min(event.span.endNs, cell.span.endNs)}
                    .overlapNs(picture.span));
        }
        RC_ASSERT(std::abs(cell.depth * static_cast<double>(cell.span.durationNs()) - cellNs) <= 1e-5 * cellNs);
    }
    RC_ASSERT(std::abs(shownNs - busyNs) <= 1e-9 * busyNs);
}

TEST(Preview, ShowsWhatTheSessionWillHold) {
    forRandomSessions([](const SampleSession& sample, SessionReader& /*reader*/) {
        ImportPreview preview;
        importFiles({sample.session->storePath}, "copy.wgdb", true, ignoreProgress, {}, &preview);
        const PreviewStatus status = preview.status();
        RC_ASSERT(status.isWhole);
        RC_ASSERT(status.events == sample.session->index.events);
        RC_ASSERT(status.wallNs == sample.session->index.wallNs);

        const Catalog& catalog = sample.session->catalog;
        std::map<PreviewPlace, std::vector<StoredEvent>> rows;
        for (const StoredEvent& event : sample.events) {
            rows[placeOf(catalog.track(event.track), event.kind)].push_back(event);
        }
        const std::int64_t startNs = pickBelow(status.wallNs + 1) - status.anchorNs;
        const TimeSpan view{startNs, startNs + 1 + (pickBelow(status.wallNs + 1) >> pickBelow(16))};
        for (const PreviewPicture& picture : {preview.picture({}, 100), preview.picture(view, 1 + pickBelow(2000))}) {
            RC_ASSERT(picture.rows.size() == rows.size());
            for (const PreviewRow& row : picture.rows) {
                checkRow(picture, row, rows.at(placeOf(row.track, row.kind)), catalog);
            }
        }
    });
}

TEST(Preview, ItsSketchStaysExactAsItCoarsens) {
    EXPECT_TRUE(rc::check([] {
        std::mt19937_64 random(pickBelow(std::uint64_t{1} << 32U));
        BusySketch sketch(4 * BusySketch::kFewestBucketsPerRow, 2048);
        std::vector<std::vector<TimeSpan>> rows;
        for (unsigned bits = 4; bits < 40; ++bits) {
            const auto below = [&](unsigned shift) { return static_cast<std::int64_t>(random() % (1ULL << shift)); };
            rows.resize(1 + bits / 10);
            const std::int64_t startNs = below(bits) - below(bits);
            const TimeSpan span{startNs, startNs + below(static_cast<unsigned>(random() % bits))};
            const std::size_t row = random() % rows.size();
            sketch.makeRoom(span, rows.size());
            sketch.add(row, span, {});
            rows[row].push_back(span);

            std::size_t starts = 0;
            double shownNs = 0;
            const auto busyNsIn = [&](TimeSpan stretch) {
                return std::transform_reduce(rows[row].begin(), rows[row].end(), 0.0, std::plus(), [&](TimeSpan each) {
                    return static_cast<double>(each.overlapNs(stretch));
                });
            };
            constexpr TimeSpan kAll{-kMaxSessionNs / 2, kMaxSessionNs / 2};
            const std::vector<PreviewCell> cells = sketch.cells(row, kAll, 0);
            for (const PreviewCell& cell : cells) {
                const double busyNs = busyNsIn(cell.span);
                RC_ASSERT(std::abs(cell.depth * static_cast<double>(cell.span.durationNs()) - busyNs) <= 1e-6 * busyNs);
                starts += cell.starts;
                shownNs += busyNs;
            }
            RC_ASSERT(starts == rows[row].size());
            RC_ASSERT(shownNs == busyNsIn(kAll));
            RC_ASSERT(cells.size() * rows.size() <= 4 * BusySketch::kFewestBucketsPerRow);
        }
    }));
}

TEST(Preview, ItsLogGivesBackEveryField) {
    forRandomSessions([](const SampleSession& sample, SessionReader& /*reader*/) {
        std::vector<Event> events(sample.events.begin(), sample.events.end());
        events.push_back({.kind = EventKind::CpuSample,
                          .span = {-kMaxSessionNs + 1, -5},
                          .correlation = ~0U,
                          .detail = DetailId{7},
                          .value = std::numeric_limits<std::int64_t>::min(),
                          .stack = StackId{~0U}});
        EventLog log(".");
        log.append(std::span(events).first(1));
        std::vector<Event> read(3);
        log.read(log.append(events), read);
        RC_ASSERT(read == events);
    });
}

/// Kernels of 600 ns every microsecond, with arguments, on `streams` streams in turn.
void addKernelsInTurn(SessionWriter& writer, std::int64_t count, std::int64_t streams) {
    const ProcessId process = writer.addProcess({});
    for (std::int64_t number = 0; number < count; ++number) {
        Arguments arguments;
        arguments.add("number", number);
        writer.add({.span = {5000 + number * 1000, 5600 + number * 1000},
                    .track = writer.track({.process = process, .device = 0, .stream = number % streams}),
                    .name = writer.name(EventKind::Kernel, number % 3 == 0 ? "first" : "other"),
                    .detail = writer.detail(Launch{.gridX = number / 1000})},
                   arguments);
    }
}

TEST(Preview, RunningAheadChangesNothingInTheSession) {
    ImportPreview preview;
    for (const auto& [file, watcher] :
         {std::pair<const char*, ImportPreview*>("ahead.wgdb", &preview), {"plain.wgdb", nullptr}}) {
        SessionWriter writer(file, {.scratchFolder = ".", .preview = watcher});
        addKernelsInTurn(writer, 120'000, 2);
        writer.finish(ignoreProgress);
    }
    const std::string sql = "SELECT count(*), sum(k.id * (start_ns + grid_x + stream) % 9973), sum(a.value = k.id) "
                            "FROM args a JOIN kernels k ON k.id = a.event";
    EXPECT_EQ(query("ahead.wgdb", sql), query("plain.wgdb", sql));
    EXPECT_THAT(query("ahead.wgdb", sql), testing::MatchesRegex("120000\\|[0-9]+\\|120000"));
}

TEST(Preview, IsTrueAsFarAsItGoesAtEveryZoom) {
    ImportPreview preview;
    SessionWriter writer("run.wgdb", {.scratchFolder = ".", .preview = &preview});
    addKernelsInTurn(writer, 100'000, 1);
    const PreviewStatus status = preview.status();
    EXPECT_FALSE(status.isWhole);
    EXPECT_GT(status.events, 90'000);
    EXPECT_EQ(status.wallNs, status.events * 1000 - 400);
    for (const std::int64_t endNs : {status.wallNs, std::int64_t{2'000'000}}) {
        const PreviewRow row = preview.picture(TimeSpan{0, endNs}, 1000).rows.at(0);
        EXPECT_FALSE(row.areCellsEvents);
        EXPECT_THAT(row.cells.size(), testing::AllOf(testing::Ge(500), testing::Le(1001)));
        EXPECT_NEAR(row.cells.at(250).depth, 0.6, 0.02);
    }
    const PreviewPicture close = preview.picture(TimeSpan{3000, 5000}, 1000);
    ASSERT_EQ(close.rows.at(0).cells.size(), 2);
    EXPECT_EQ(close.rows[0].cells[0].span, (TimeSpan{3000, 3600}));
    EXPECT_EQ(close.names.at(indexOf(close.rows[0].cells[0].name)).full, "first");
}

TEST(Preview, CountsTheEventsOfRowsThatItHasNoRoomFor) {
    ImportPreview preview;
    SessionWriter writer("run.wgdb", {.scratchFolder = ".", .preview = &preview});
    addKernelsInTurn(writer, 2000, 1000);
    writer.updatePreview();
    const PreviewPicture picture = preview.picture({}, 1000);
    EXPECT_LT(picture.rows.size(), 1000);
    EXPECT_EQ(picture.status.eventsLeftOut, 2000 - 2 * std::ssize(picture.rows));
}

TEST(Preview, PlacesTheFilesOfAMergeAsTheSessionWill) {
    fs::create_directory("job");
    writeNvprofFile("job/a.nvprof");
    writeNsysFile("job/b.sqlite");
    writeFile("job/c.json", pyTorchTrace());
    writeNsysFile("job/d.sqlite", "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs - 7000000");
    ImportPreview preview;
    importFiles({"job"}, "job.wgdb", true, ignoreProgress, {}, &preview);
    SessionReader reader(loadSession("job.wgdb", "job.wgdb"));
    std::multiset<std::int64_t> startsNs;
    reader.events().forEach([&](const StoredEvent& event) { startsNs.insert(event.span.startNs); });

    EXPECT_TRUE(preview.status().isWhole);
    std::multiset<std::int64_t> shownNs;
    for (const PreviewRow& row : preview.picture({}, 1 << 30).rows) {
        for (const PreviewCell& cell : row.cells) {
            std::fill_n(std::inserter(shownNs, shownNs.end()), cell.starts, cell.span.startNs);
        }
    }
    EXPECT_EQ(shownNs, startsNs);
}

TEST(Preview, IsNotWholeWhileSessionsAreStillToBeMerged) {
    writeNvprofFile("a.nvprof");
    writeNsysFile("b.sqlite");
    importFiles({"b.sqlite"}, "b.wgdb", true, ignoreProgress);
    ImportPreview preview;
    importFiles({"a.nvprof", "b.wgdb"}, "both.wgdb", true, ignoreProgress, {}, &preview);
    EXPECT_EQ(preview.status().events, 7);
    EXPECT_FALSE(preview.status().isWhole);
}

} // namespace
} // namespace wg::test
