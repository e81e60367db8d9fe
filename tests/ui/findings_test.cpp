#include "tests/support/pretend_cuda.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/document/explainer.h"
#include "ui/timeline/analysis_painter.h"

#include <QLabel>
#include <QSlider>

namespace wg::test {
namespace {

class FindingsPanel : public Window {
protected:
    FindingsPanel() {
        recordProgram("run", [](PretendCuda& cuda) {
            repeat(4, [&] {
                cuda.launch("gemm", 1000);
                cuda.copy(PretendCuda::Towards::Host, 8);
                cuda.syncStream();
                cuda.range("<b>load</b>", [&] { cuda.host(3000); });
            });
        });
        open("run");
    }

    [[nodiscard]] QPoint onIdleRow(std::int64_t ns) const {
        const auto node =
            std::ranges::find(scene().rows().nodes(), NodeKind::Idle, &TreeNode::kind) - scene().rows().nodes().begin();
        return scene().boxOf(*scene().rows().place(static_cast<std::size_t>(node)), 0, {ns, ns}).center().toPoint();
    }
    [[nodiscard]] QRgb colourAt(QPoint point) const {
        return view().viewport()->grab().toImage().pixel(point + QPoint(0, 6));
    }
};

TEST_F(FindingsPanel, OpensOnTheAnswerAndAFindingLightsItsIntervals) {
    auto& findings = named<ui::FactSheet>("Findings");
    EXPECT_TRUE(findings.isVisible());
    EXPECT_THAT(named<QLabel>("Headline").text().toStdString(), HasSubstr("host code, at 80%, mostly in <b>load</b>"));
    EXPECT_THAT(findings.toPlainText().toStdString(),
                testing::AllOf(HasSubstr("in <b>load</b>\nCould save"), HasSubstr("12.00 ms")));
    press(Qt::Key_0);
    const QRgb kernel = colourAt(pointAt(RowKind::Compute, 500'000));
    const QRgb gap = colourAt(onIdleRow(3'500'000));
    press(Qt::Key_9, Qt::ControlModifier);
    press(Qt::Key_Tab);
    press(Qt::Key_Return);
    press(Qt::Key_0);
    EXPECT_EQ(document().explainer()->highlights().at(0).spans.size(), 4);
    EXPECT_NE(colourAt(pointAt(RowKind::Compute, 500'000)), kernel);
    EXPECT_EQ(colourAt(onIdleRow(3'500'000)), gap);
    press(Qt::Key_Escape);
    EXPECT_EQ(colourAt(pointAt(RowKind::Compute, 500'000)), kernel);
}

TEST_F(FindingsPanel, AGapSaysWhyTheGpuWasIdle) {
    const ui::AnalysisPainter painter(scene());
    EXPECT_THAT(painter.describe(painter.idleAt(onIdleRow(2'000'000))).join(';').toStdString(),
                HasSubstr("Idle: Host code;The host was in <b>load</b>;Lasts 3.000 ms"));
    EXPECT_EQ(painter.idleAt(onIdleRow(500'000)).gap, nullptr);
    click(onIdleRow(2'000'000));
    EXPECT_NEAR(static_cast<double>(document().range().value().durationNs()), 3e6, 10);
}

TEST_F(FindingsPanel, FollowsTheSelectedRange) {
    const auto& headline = named<QLabel>("Headline");
    const QString whole = headline.text();
    document().selectRange(TimeSpan{100'000, 900'000});
    ui::settle();
    EXPECT_EQ(headline.text().toStdString(), "In the chosen stretch (800.0 µs) the GPU computes for 100% of the time.");
    EXPECT_EQ(column(named<QTableView>("Critical path"), 0), "gemm");
    document().selectRange({});
    ui::settle();
    EXPECT_EQ(headline.text(), whole);
}

TEST_F(FindingsPanel, TheSliderPredicts) {
    auto& path = named<QTableView>("Critical path");
    EXPECT_THAT(column(path, 0), testing::StartsWith("<b>load</b>;gemm"));
    clickCell(path, 1, 0);
    EXPECT_THAT(named<QLabel>("Prediction").text().toStdString(),
                HasSubstr("gemm at 50% of its time, the run takes about 14.0"));
    QTest::keyClick(&named<QSlider>("What if"), Qt::Key_Home);
    ui::settle();
    EXPECT_THAT(named<QLabel>("Prediction").text().toStdString(),
                HasSubstr("gemm at 0% of its time, the run takes about 12.0"));
    theme->choose(ui::ThemeChoice::Dark);
    EXPECT_EQ(path.currentIndex().row(), 1);
    EXPECT_THAT(named<QLabel>("Prediction").text().toStdString(), HasSubstr("gemm at 0%"));
}

} // namespace
} // namespace wg::test
