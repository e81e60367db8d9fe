// From tiles to pixels: the picture is truthful, steady, and what is drawn is what is clicked.
#include "core/storage/session_writer.h"
#include "core/timeline/lane_raster.h"
#include "core/timeline/ruler.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

#include <deque>

namespace wg::test {
namespace {

constexpr int kWidthPx = 700;
constexpr std::int64_t kHourNs = 3'600'000'000'000;

class DrawnLane : public LaneRaster {
public:
    DrawnLane(SessionReader& reader, LaneId lane, const Viewport& viewport) {
        reset(viewport);
        const auto range = tilesOf(viewport.span(), viewport.level());
        for (TileKey key{lane, viewport.level(), range.first}; key.index <= range.second; ++key.index) {
            add(key, m_tiles.emplace_back(reader.tile(key)), key.span());
        }
    }

private:
    std::deque<Tile> m_tiles;
};

/// Row 0 holds these calls.
SessionPtr sessionOf(const std::vector<TimeSpan>& spans) {
    SessionWriter writer("calls.wgdb", {"."});
    const TrackId track = writer.track({writer.addProcess({}), 1});
    for (const TimeSpan span : spans) {
        writer.add({EventKind::RuntimeCall, span, track, writer.name(EventKind::RuntimeCall, "call")});
    }
    writer.finish(ignoreProgress);
    return loadSession("calls.wgdb", "calls.wgdb");
}

Viewport randomViewport(const SampleSession& sample) {
    Viewport viewport(sample.session->index.wallNs, kWidthPx);
    viewport.zoom(std::pow(1.7, pickBelow(3) == 0 ? pickBelow(50) : pickBelow(5)), pickBelow(kWidthPx));
    viewport.centreOn(sample.events[pickBelow(sample.events.size())].span.startNs);
    return viewport;
}

TEST(View, EveryBarIsDrawnAndNothingIsHitAwayFromOne) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        constexpr int kBucketPx = 2;
        const Viewport viewport = randomViewport(sample);
        for (std::uint32_t id = 0; const Row& row : sample.session->index.rows) {
            const auto rowId = static_cast<RowId>(id++);
            std::vector<bool> isHit(kWidthPx);
            for (std::uint32_t lane = 0; lane < row.lanes; ++lane) {
                const DrawnLane drawn(reader, {rowId, lane}, viewport);
                for (int px = 0; px < kWidthPx; ++px) {
                    if (const std::optional<PixelColumn> hit = drawn.hit(px, 0)) {
                        isHit[static_cast<std::size_t>(px)] = true;
                        RC_ASSERT(viewport.columnOf(hit->bar->span.startNs) - kBucketPx <= px);
                        RC_ASSERT(viewport.columnOf(hit->bar->span.endNs) + kBucketPx >= px);
                        const TimeSpan own = sample.events[indexOf(hit->bar->event)].span;
                        RC_ASSERT(row.kind == RowKind::DeviceBusy || row.kind == RowKind::GpuRanges ||
                                  (row.kind == RowKind::Counter ? own.startNs == hit->bar->span.startNs
                                                                : own == hit->bar->span));
                    }
                }
            }
            reader.forEachBar(rowId, [&](const Bar& bar) {
                const int leftPx = viewport.columnOf(bar.span.startNs);
                for (int px = std::max(leftPx, 1);
                     px < std::min(std::max(viewport.columnOf(bar.span.endNs), leftPx + 1), kWidthPx); ++px) {
                    RC_ASSERT(isHit[static_cast<std::size_t>(px)] || isHit[static_cast<std::size_t>(px - 1)]);
                }
            });
        }
    });
}

TEST(View, PanningShiftsThePictureExactly) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const LaneId lane{static_cast<RowId>(pickBelow(sample.session->index.rows.size())), 0};
        const Viewport before = randomViewport(sample);
        Viewport after = before;
        after.pan(pickBelow(200));
        const std::int64_t middleNs = before.nsAt(kWidthPx / 2.0);
        const auto shiftPx = static_cast<std::size_t>(before.columnOf(middleNs) - after.columnOf(middleNs));
        const DrawnLane first(reader, lane, before);
        const DrawnLane second(reader, lane, after);
        for (std::size_t px = 2; px + shiftPx + 2 < kWidthPx; ++px) {
            const PixelColumn& a = first.columns()[px + shiftPx];
            const PixelColumn& b = second.columns()[px];
            RC_ASSERT(a.fill == b.fill && (a.bar == nullptr ? b.bar == nullptr : b.bar != nullptr && *a.bar == *b.bar));
        }
    });
}

TEST(View, ANanosecondInAnHourIsDrawnAndClickable) {
    const TimeSpan blink{kHourNs / 3, kHourNs / 3 + 1};
    SessionReader reader(sessionOf({{0, blink.startNs}, blink, {kHourNs - 5, kHourNs}}));
    for (Viewport viewport(kHourNs, kWidthPx); viewport.nsPerPx() > Viewport::kMinNsPerPx;) {
        viewport.centreOn(blink.startNs);
        const DrawnLane drawn(reader, {}, viewport);
        const std::optional<PixelColumn> hit = drawn.hit(viewport.columnOf(blink.startNs), 1);
        ASSERT_TRUE(hit);
        EXPECT_EQ(hit->bar->span, blink) << viewport.nsPerPx();
        viewport.zoom(3, viewport.columnOf(blink.startNs));
    }
}

TEST(View, AStreamThatIsOneTwentiethBusyLooksIt) {
    std::vector<TimeSpan> spans;
    for (std::int64_t startNs = 0; startNs < 50'000'000; startNs += 1000) {
        spans.push_back({startNs, startNs + 50});
    }
    SessionReader reader(sessionOf(spans));
    const DrawnLane drawn(reader, {}, Viewport(50'000'000, kWidthPx));
    for (const PixelColumn& column : drawn.columns().subspan(12, kWidthPx - 24)) {
        ASSERT_NEAR(column.fill, 0.05, 0.002);
    }
}

TEST(View, ZoomKeepsTheTimeUnderThePointer) {
    Viewport viewport(kHourNs * 24 * 365, kWidthPx);
    const std::int64_t ns = viewport.nsAt(123);
    for (int step = 0; step < 120; ++step) {
        viewport.zoom(1.4, 123);
    }
    EXPECT_EQ(viewport.nsPerPx(), Viewport::kMinNsPerPx);
    EXPECT_EQ(viewport.nsAt(123), ns);
}

TEST(View, RulerLabelsStayShortDeepInASession) {
    const auto labelsOf = [](TimeSpan span, double stepNs) {
        const Ruler ruler = rulerOf(span, stepNs);
        std::string labels = ruler.base;
        for (const Tick& tick : ruler.ticks) {
            labels += tick.label.empty() ? "" : "|" + tick.label;
        }
        return labels;
    };
    EXPECT_EQ(labelsOf({0, 1'100'000'000}, 3e8), "|0.0 s|0.5 s|1.0 s");
    EXPECT_EQ(labelsOf({kHourNs + 2'015'000, kHourNs + 2'061'000}, 15'000), "3600.002 s|+20 µs|+40 µs|+60 µs");
    EXPECT_EQ(labelsOf({7, 9}, 0.5), "|7 ns|8 ns|9 ns");
}

} // namespace
} // namespace wg::test
