#include "tests/support/simulated_job.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/document/explainer.h"
#include "ui/ranks/heat_view.h"
#include "ui/ranks/job_page.h"
#include "ui/ranks/rank_lines.h"
#include "ui/source/source_view.h"

#include <QCheckBox>
#include <QComboBox>

#include <QHeaderView>
#include <algorithm>

namespace wg::test {
namespace {

class Ranks : public Window {
protected:
    static constexpr int kSlowRank = 5;
    static constexpr std::int64_t kStepNs = 1'902'000;

    static double inSteps(std::int64_t ns) { return shareOf(ns, kStepNs); }

    void openJob(int count) {
        SimulatedJob job(count);
        job.ranks[2].skewUs = 700;
        runSteps(job, 10, kSlowRank);
        open(job.write());
    }
    [[nodiscard]] ui::HeatView& heat() const { return named<ui::HeatView>("Heat map of the ranks"); }
    void clickHeat(int row, int column) const {
        QTest::mouseClick(heat().viewport(), Qt::LeftButton, {}, heat().cellOf(row, column).center().toPoint());
        ui::settle();
    }
    [[nodiscard]] MaybeInt rankOfNode(std::size_t node) const {
        const Catalog& catalog = document().catalog();
        return catalog.process(catalog.track(scene().rows().nodes()[node].track).process).rank;
    }
};

TEST_F(Ranks, AJobOpensOnThemWithALineForEach) {
    openJob(8);
    EXPECT_FALSE(heat().viewport()->visibleRegion().isEmpty());
    std::vector<ui::PlacedRow> rows = scene().rows().rowsInView();
    std::erase_if(rows, [&](const ui::PlacedRow& row) {
        return scene().rows().nodes()[row.node].kind != NodeKind::Rank && rankOfNode(row.node) == kSlowRank;
    });
    ASSERT_EQ(rows.size(), 8);
    EXPECT_EQ(rankOfNode(rows.back().node), 7);

    // The outlier comes first, is the only one in colour, and its cell leads to its rank and its step.
    const QImage picture = heat().viewport()->grab().toImage();
    EXPECT_EQ(picture.pixelColor(heat().cellOf(0, 4).center().toPoint()).rgb(), ui::HeatView::colourOf(1).rgb());
    EXPECT_EQ(picture.pixelColor(heat().cellOf(1, 4).center().toPoint()).rgb(), ui::HeatView::colourOf(0).rgb());
    clickHeat(0, 4);
    EXPECT_EQ(rankOfNode(scene().currentNode().value()), kSlowRank);
    EXPECT_TRUE(scene().rows().isExpanded(scene().currentNode().value()));
    EXPECT_NEAR(inSteps(scene().viewport().span().startNs), 4, 0.05);
    EXPECT_NEAR(inSteps(scene().viewport().span().durationNs()), 1, 0.1);

    named<QComboBox>("Measure").setCurrentText("Waiting for other ranks");
    EXPECT_EQ(heat().viewport()->grab().toImage().pixelColor(heat().cellOf(0, 6).center().toPoint()).rgb(),
              ui::HeatView::colourOf(0).rgb());
}

TEST_F(Ranks, ASelectedCollectiveIsLitOnEveryRankWithTheLastMarked) {
    openJob(8);
    auto& table = named<QTableView>("Collectives");
    clickCell(table, 3, 1);
    const collectives::Collective* lit = document().explainer()->litCollective();
    ASSERT_NE(lit, nullptr);
    EXPECT_EQ(lit->sequence, 3);
    EXPECT_EQ(document().explainer()->highlights().size(), 8);
    const QImage picture = view().viewport()->grab().toImage();
    for (const ui::PlacedRow& row : scene().rows().rowsInView()) {
        if (scene().rows().nodes()[row.node].kind != NodeKind::Rank) {
            continue;
        }
        const QPoint beforeLast(qRound(scene().xOf(lit->lastArrivalNs)) - 2, scene().plot().top() + row.topPx + 4);
        EXPECT_EQ(picture.pixelColor(beforeLast) == ui::Theme::colours().text, rankOfNode(row.node) == kSlowRank);
    }
    view().setFocus();
    press(Qt::Key_Escape);
    EXPECT_EQ(document().explainer()->litCollective(), nullptr);
    EXPECT_FALSE(table.selectionModel()->hasSelection());
}

TEST_F(Ranks, TheAlignmentCanBeTurnedOffAndOn) {
    openJob(8);
    for (const int lastRank : {2, kSlowRank}) {
        const QList<QCheckBox*> boxes = tab().findChildren<QCheckBox*>();
        (*std::ranges::find(boxes, "Align the clocks", &QCheckBox::text))->click();
        ui::settle();
        EXPECT_EQ(window->sessions().size(), 1);
        EXPECT_EQ(document().job()->job.collectives.back().lastRank(), lastRank);
    }
}

TEST_F(Ranks, OfALargeJobAreReadOnlyWhenOneIsOpened) {
    openJob(40);
    ASSERT_NE(tab().jobPage(), nullptr);
    EXPECT_EQ(tab().document(), nullptr);
    EXPECT_THAT(named<ui::FactSheet>("Findings").toPlainText().toStdString(),
                testing::AllOf(HasSubstr("Rank 5 keeps the others waiting"), HasSubstr("Rank 2 ran 700.0 µs ahead")));
    clickHeat(0, 6);
    EXPECT_NEAR(inSteps(named<ui::RankLines>("Calls of the ranks").view().startNs), 6, 0.1);
    heat().setFocus();
    press(Qt::Key_Return);
    EXPECT_EQ(tab().title(), "rank5.json");
    EXPECT_EQ(document().catalog().processes.size(), 1);
    EXPECT_NEAR(inSteps(scene().viewport().span().startNs), 6, 0.1);
}

TEST_F(Ranks, BackLightsTheCollectiveThatWasSelected) {
    openJob(8);
    auto& table = named<QTableView>("Collectives");
    clickCell(table, 3, 1);
    clickCell(table, 1, 1);
    press(Qt::Key_Left, Qt::AltModifier);
    ASSERT_NE(document().explainer()->litCollective(), nullptr);
    EXPECT_EQ(document().explainer()->litCollective()->sequence, 3);
    EXPECT_EQ(table.currentIndex().row(), 3);
}

TEST_F(Ranks, OnALaptopNoColumnIsCutOff) {
    window->resize(1366, 768);
    openJob(8);
    const auto& table = named<QTableView>("Collectives");
    EXPECT_LE(table.horizontalHeader()->length(), table.viewport()->width());
    window->resize(2600, 768);
    ui::settle();
    EXPECT_EQ(table.horizontalHeader()->hiddenSectionCount(), 0);
}

TEST_F(Ranks, ALateRankStaysInTheColumnOfABroadcastWhoseRootWentOn) {
    SimulatedJob job(2);
    job.host(1, 100, "set up");
    for (int call = 1; call <= 4; ++call) {
        for (const int rank : job.all()) {
            const double startUs = call * 2000 + rank * call * 100;
            job.add(rank, "kernel", "ncclDevKernel_Broadcast", true, startUs, 10,
                    job.addLaunch(rank, startUs - 2) +
                        fmt::format(R"(,"device":0,"stream":7,"Collective name":"broadcast","In msg nelems":{},)"
                                    R"("dtype":"Float","Group size":2,"Process Group Name":"0")",
                                    call));
        }
    }
    open(job.write());
    press(Qt::Key_J, Qt::ControlModifier);
    const collectives::HeatMap& map = document().job()->heatMaps.at(indexOf(collectives::Measure::Lateness));
    ASSERT_EQ(map.columns.size(), 4);
    for (std::size_t column = 0; const collectives::Collective& collective : document().job()->job.collectives) {
        EXPECT_TRUE(map.rows.front().cellsNs[column].has_value()) << column;
        EXPECT_GT(map.columns[column++].span.endNs, collective.lastArrivalNs);
    }
}

TEST_F(Ranks, ASlowRanksFindingLeadsToItsOwnTimeOnTheLineAndToTheHeatMap) {
    writeFile("train.py", "one\ntwo\nthe slow line\n");
    SimulatedJob job(4);
    for (int step = 0; step < 10; ++step) {
        for (const int rank : job.all()) {
            job.host(rank, rank == 2 ? 3000 : 100, fs::absolute("train.py").string() + "(3): load", "python_function");
            job.compute(rank, 1000);
        }
        job.collective(job.all(), 100);
    }
    open(job.write());
    auto& findings = named<ui::FactSheet>("Findings");
    follow("keeps the others waiting", findings);
    follow("Go to train.py:3", findings);
    EXPECT_EQ(named<QComboBox>("Threads").currentText(), "Rank 2, process 102");
    const auto& source = named<ui::SourceView>("Host source");
    EXPECT_EQ(source.marks().at(3).label, ui::durationText(std::int64_t{30'000'000}));
    follow("Open the Ranks panel", findings);
    EXPECT_TRUE(heat().isVisible());
}

TEST_F(Ranks, AJobOnTheCpuOpensOnAFewStepsOfItsSlowRank) {
    SimulatedJob job(4);
    for (int step = 0; step < 20; ++step) {
        for (const int rank : job.all()) {
            job.host(rank, rank == 3 ? 3000 : 1000, "data::load");
        }
        const double endUs = job.endUs() + 100;
        for (const int rank : job.all()) {
            job.host(rank, endUs - job.ranks[rank].nowUs, "gloo:all_reduce");
            job.host(rank, 100, "Optimizer.step#SGD.step");
        }
    }
    window->resize(1366, 768);
    open(job.write());
    EXPECT_NEAR(shareOf(scene().viewport().span().durationNs(), 3'200'000), 3, 0.3);
    EXPECT_TRUE(heat().isVisible());
    EXPECT_TRUE(std::ranges::any_of(scene().rows().rowsInView(), [&](const ui::PlacedRow& row) {
        return row.lanes > 0 && rankOfNode(row.node) == 3;
    }));
    clickHeat(0, 5);
    EXPECT_FALSE(scene().rows().nodes()[scene().currentNode().value()].parent);
    EXPECT_EQ(rankOfNode(scene().currentNode().value()), 3);
}

} // namespace
} // namespace wg::test
