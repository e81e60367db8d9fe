// The stretch and the rows that the timeline opens on.
#include "core/analysis/bottlenecks/wording.h"
#include "tests/support/loop_sessions.h"
#include "tests/ui/window_fixture.h"
#include "ui/document/explainer.h"
#include "ui/timeline/analysis_painter.h"
#include "ui/timeline/row_shares.h"
#include "ui/timeline/row_titles.h"
#include "ui/timeline/timeline_panel.h"

#include <algorithm>
#include <string>
#include <vector>

namespace wg::test {
namespace {

using testing::Contains;
using testing::Not;

class Opening : public Window {
protected:
    Opening() { window->resize(1366, 768); }

    static void writeLoop() {
        writeLoopSession("loop.wgdb", {.kernels = {{"gemm(float*)", 60'000, 15}, {"relu(float*)", 20'000, 15}},
                                       .hostNs = 3'000'000,
                                       .setUpNs = 50'000'000});
    }
    [[nodiscard]] const bottlenecks::Analysis& analysis() const { return *document().explainer()->analysis(); }
    [[nodiscard]] TimeSpan shown() const { return scene().viewport().span(); }
    [[nodiscard]] std::string caption() const { return ui::AnalysisPainter(scene()).iterationsInView().toStdString(); }
    [[nodiscard]] std::vector<std::string> titlesInView() const {
        std::vector<std::string> titles;
        for (const ui::PlacedRow& row : scene().rows().rowsInView()) {
            EXPECT_LE(row.bottomPx(), scene().plot().height());
            titles.push_back(
                ui::RowTitles::title(document().session(), scene().rows().nodes()[row.node]).toStdString());
        }
        return titles;
    }
    [[nodiscard]] bool showsFirstFinding() const {
        return std::ranges::any_of(analysis().findings.at(0).spans,
                                   [&](TimeSpan span) { return span.touches(shown()); });
    }
    [[nodiscard]] std::string noteOf(std::size_t node) const {
        return ui::RowShares::notes(document(), scene().rows().nodes()[node]).value(0).toStdString();
    }
};

TEST_F(Opening, ShowsOneIterationAndKeysStepThroughThem) {
    writeLoop();
    open("loop.wgdb");
    EXPECT_TRUE(showsFirstFinding());
    const TimeSpan first = shown();
    EXPECT_EQ(caption(), "Iteration 2 of 10");
    press(Qt::Key_Backspace);
    EXPECT_EQ(shown(), first);
    press(Qt::Key_Greater);
    EXPECT_EQ(caption(), "Iteration 3 of 10");
    for (int step = 0; step < 12; ++step) {
        press(Qt::Key_Greater);
    }
    EXPECT_EQ(caption(), "Iteration 10 of 10");
    press(Qt::Key_Less);
    EXPECT_EQ(caption(), "Iteration 9 of 10");
    press(Qt::Key_Home);
    EXPECT_EQ(caption(), "Iteration 2 of 10");
}

TEST_F(Opening, LeavesAViewThatWasMovedBeforeTheAnalysisCame) {
    writeLoop();
    ui::Document early(loadSession("loop.wgdb", "loop.wgdb"));
    early.beginAnalysis();
    const ui::TimelinePanel panel(early);
    ui::TimelineScene& own = panel.findChild<ui::TimelineView*>()->scene();
    own.zoom(2, 500);
    const TimeSpan moved = own.viewport().span();
    ASSERT_EQ(early.explainer()->analysis(), nullptr);
    ui::settle();
    ASSERT_NE(early.explainer()->analysis(), nullptr);
    EXPECT_EQ(own.viewport().span(), moved);
}

TEST_F(Opening, FillsTheHeightAndKeepsWhatTheUserFolded) {
    writeLoop();
    open("loop.wgdb");
    EXPECT_THAT(titlesInView(), testing::IsSupersetOf({"Runtime API", "Why idle", "Compute", "gemm"}));
    EXPECT_THAT(titlesInView(), Not(Contains("Stream 7")));
    const std::size_t gpu = nodeOf(RowKind::DeviceBusy);
    const QPoint onTitle(60, scene().plot().top() + scene().rows().place(gpu)->topPx + 5);
    click(onTitle);
    EXPECT_TRUE(scene().rows().isExpanded(gpu));
    click(onTitle);
    window->resize(1366, 1000);
    ui::settle();
    EXPECT_FALSE(scene().rows().isListed(nodeOf(RowKind::Compute)));
}

TEST_F(Opening, RowsGiveTheSharesOfTheHeadline) {
    writeLoop();
    open("loop.wgdb");
    EXPECT_THAT(bottlenecks::headlineOf(analysis(), document().catalog()), HasSubstr(" 29% "));
    EXPECT_EQ(noteOf(nodeOf(RowKind::Compute)), "29% of the steady state");
    EXPECT_EQ(noteOf(nodeOf(RowKind::DeviceBusy) + 1), "71% of the steady state");
}

TEST_F(Opening, AWideScreenGivesTheTitlesMoreRoom) {
    writeLoop();
    open("loop.wgdb");
    const int onALaptopPx = scene().plot().left();
    window->resize(3840, 2160);
    ui::settle();
    EXPECT_GT(scene().plot().left(), onALaptopPx * 3 / 2);
}

class RealOpening : public Opening {
protected:
    void SetUp() override {
        if (sharedTraces().empty()) {
            GTEST_SKIP() << "The real recordings are not here";
        }
    }
};

TEST_F(RealOpening, ShowsTheGapBeforeTheGpuWorkAndTheFunctionThatCausesIt) {
    open(sharedTraces() / "kineto/timesformer-h100.json.gz");
    const TimeSpan gap = std::ranges::max(analysis().findings.at(0).spans, {}, &TimeSpan::durationNs);
    EXPECT_EQ(gap.overlapNs(shown()), gap.durationNs());
    EXPECT_EQ(noteOf(nodeOf(RowKind::Compute)), "40% of the steady state");
    EXPECT_THAT(titlesInView(), Not(Contains(HasSubstr("pid 0"))));
    std::vector<NameId> aboveTheGap;
    for (int y = scene().plot().top(); y < scene().plot().bottom(); y += 5) {
        if (const auto hit = scene().hit({scene().xOf(gap.startNs + gap.durationNs() / 2), static_cast<double>(y)})) {
            aboveTheGap.push_back(hit->bar.name);
        }
    }
    EXPECT_THAT(aboveTheGap, Contains(analysis().findings.at(0).name.value()));
}

TEST_F(RealOpening, LeavesOutDenseMarksAndAnOnlyStream) {
    open(sharedTraces() / "kineto/resnet50-workers0-v100.json.gz");
    EXPECT_TRUE(showsFirstFinding());
    EXPECT_THAT(titlesInView(), testing::IsSupersetOf({"Operators", "Why idle", "Compute", "dgrad_engine"}));
    EXPECT_THAT(titlesInView(), Not(Contains(testing::AnyOf("Marks", "Stream 7"))));
}

TEST_F(RealOpening, ShowsAllFourGpusAndTheHost) {
    open(sharedTraces() / "nvprof/nccl-4gpu-v100.nvvp");
    EXPECT_THAT(titlesInView(), Contains(testing::StartsWith("GPU ")).Times(4));
    EXPECT_THAT(titlesInView(), Contains("Compute").Times(4));
    EXPECT_THAT(titlesInView(), Contains("Runtime API"));
}

} // namespace
} // namespace wg::test
