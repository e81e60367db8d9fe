#include "tests/support/loop_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/compare/compare_dialog.h"

#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>

namespace wg::test {
namespace {

class Comparing : public Window {
protected:
    Comparing() {
        writeLoopSession("before", {});
        writeLoopSession("after",
                         {.kernels = {{"gemm(float*)", 30'000, 1, 128}, {"gelu(float*)", 25'000}}, .setUpNs = 400'000});
        open("before");
        open("after");
    }

    void compare() {
        openDialog(Qt::Key_D);
        press(Qt::Key_Return);
        activate(*window);
    }
    template <typename Widget>
    Widget& part(const QString& name) const {
        return named<Widget>(name, window->currentComparison());
    }
    [[nodiscard]] std::string verdict() const { return part<ui::FactSheet>("Verdict").toPlainText().toStdString(); }
    [[nodiscard]] ui::TimelineScene& sceneOf(const QString& side) const {
        return part<ui::TimelineView>(side + " timeline").scene();
    }
    /// How far right of the base's moment the new side's is drawn.
    [[nodiscard]] double offsetPx(std::int64_t baseNs, std::int64_t nextNs) const {
        return sceneOf("New").xOf(nextNs) - sceneOf("Base").xOf(baseNs);
    }
};

TEST_F(Comparing, GivesTheVerdictAndSwapsSides) {
    compare();
    EXPECT_EQ(window->windowTitle(), "before → after");
    EXPECT_THAT(verdict(), HasSubstr("Regression. Wall time went from 1.001 ms to 1.150 ms"));
    EXPECT_EQ(column(part<QTableView>("Changes"), 2), "Faster;Added;Removed");
    EXPECT_THAT(part<QWidget>("Waterfall").accessibleDescription().toStdString(),
                HasSubstr("Start-up and set-up +399.0 µs; gemm −300.0 µs"));
    EXPECT_THAT(part<ui::FactSheet>("Row details").toPlainText().toStdString(), HasSubstr("32 → 128"));
    QTest::keyClick(&part<QComboBox>("Judge by"), Qt::Key_Down);
    EXPECT_THAT(verdict(), HasSubstr("Improvement. GPU busy time"));
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_EQ(window->windowTitle(), "after → before");
    EXPECT_THAT(verdict(), HasSubstr("Regression. GPU busy time"));
    press(Qt::Key_M, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_TRUE(QApplication::clipboard()->text().startsWith("### Regression"));
    chooseFile(Qt::Key_E, "out.md");
    EXPECT_THAT(readFile("out.md"), testing::StartsWith("### Regression"));
    chooseFile(Qt::Key_E, "out");
    EXPECT_THAT(readFile("out.html"), testing::AllOf(HasSubstr("<h1>Regression</h1>"), HasSubstr("<title>gelu: ")));
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_EQ(window->currentComparison(), nullptr);
}

TEST_F(Comparing, PairsAndUnpairsKernels) {
    compare();
    EXPECT_THAT(verdict(), HasSubstr("Pair relu with gelu"));
    auto& table = part<QTableView>("Changes");
    clickCell(table, 1, 0);
    press(Qt::Key_Down, Qt::ShiftModifier);
    press(Qt::Key_P, Qt::ControlModifier);
    EXPECT_EQ(column(table, 0), "gemm;relu → gelu");
    press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(column(table, 0), "gemm;gelu;relu");
}

TEST_F(Comparing, TheTimelinesMoveTogetherAndARowLeadsToBoth) {
    compare();
    EXPECT_EQ(offsetPx(1000, 400'000), 0);
    part<ui::TimelineView>("New timeline").setFocus();
    const double nsPerPx = sceneOf("Base").viewport().nsPerPx();
    press(Qt::Key_W);
    press(Qt::Key_D);
    EXPECT_LT(sceneOf("Base").viewport().nsPerPx(), nsPerPx);
    EXPECT_EQ(offsetPx(501'000, 900'000), 0);
    window->resize(1200, 800);
    ui::settle();
    EXPECT_EQ(offsetPx(501'000, 900'000), 0);
    QTest::keyClick(&part<QComboBox>("Align on"), Qt::Key_Down);
    EXPECT_EQ(offsetPx(100'000, 100'000), 0);

    clickCell(part<QTableView>("Changes"), 0, 0);
    press(Qt::Key_Return);
    EXPECT_EQ(offsetPx(1000, 400'000), 0);
    for (const QString side : {"Base", "New"}) {
        const ui::Document& shown = sceneOf(side).document();
        EXPECT_EQ(shown.catalog().name(shown.selection()->event.name).brief, "gemm");
        EXPECT_TRUE(shown.selection()->event.span.touches(sceneOf(side).viewport().span()));
    }
}

TEST_F(Comparing, BadLimitsAreExplainedAndLoseNothing) {
    compare();
    const auto change = [this](const QString& warmUp) {
        window->currentComparison()->view()->menu()->actions().front()->trigger();
        ui::settle();
        activate(*QApplication::activeModalWidget());
        for (const QString side : {"Base", "New"}) {
            named<QLineEdit>(side + " warm-up", QApplication::activeModalWidget()).setText(warmUp);
        }
        press(Qt::Key_Return);
    };
    change("soon");
    EXPECT_THAT(named<QLabel>("Problem", QApplication::activeModalWidget()).text().toStdString(),
                HasSubstr("not a time"));
    press(Qt::Key_Escape);
    change("50");
    EXPECT_THAT(QApplication::activeModalWidget()->findChild<QLabel*>("qt_msgbox_label")->text().toStdString(),
                HasSubstr("has 10 iterations"));
    QApplication::activeModalWidget()->close();
    EXPECT_THAT(verdict(), HasSubstr("Regression"));
    change("1");
    EXPECT_THAT(verdict(), HasSubstr("Improvement. Wall time went from 900.0 µs to 675.0 µs"));
}

TEST_F(Comparing, TheNewSideTakesTheBasesRangeUntilItHasItsOwn) {
    const ui::CompareDialog dialog({}, {}, {"batch", "step"}, nullptr);
    const auto rangeOf = [&](const QString& side) {
        const QList<QComboBox*> boxes = dialog.findChildren<QComboBox*>();
        return *std::ranges::find(boxes, side + " range", &QComboBox::accessibleName);
    };
    rangeOf("Base")->setCurrentText("batch");
    EXPECT_EQ(rangeOf("New")->currentText(), "batch");
    rangeOf("New")->setCurrentText("renamed");
    rangeOf("Base")->setCurrentText("step");
    EXPECT_EQ(rangeOf("New")->currentText(), "renamed");
}

TEST_F(Comparing, ABaselineAddsDeltasToTheKernelPanel) {
    open("before");
    press(Qt::Key_B, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_TRUE(named<ui::FactSheet>("Against the baseline").isHidden());
    open("after");
    EXPECT_THAT(named<ui::FactSheet>("Against the baseline").toPlainText().toStdString(),
                HasSubstr("Faster than the baseline. Median 60.00 µs → 30.00 µs (−50.0%)"));

    writeFile("a.csv", ncuDetails());
    writeFile("b.csv", replaced(ncuDetails(), "91.50", "45.75"));
    open("a.csv");
    press(Qt::Key_B, Qt::ControlModifier | Qt::ShiftModifier);
    open("b.csv");
    EXPECT_THAT(column(named<QTableView>("Metrics"), 2), HasSubstr("−50.0%"));
}

TEST_F(Comparing, CountersGoByTheirTitlesAndFitALaptop) {
    writeFile("a.csv", ncuDetails());
    writeFile("b.csv", ncuDetails());
    window->resize(1366, 768);
    window->compare({{std::vector<fs::path>{"a.csv"}, std::vector<fs::path>{"b.csv"}}});
    ui::settle();
    const auto& changes = part<QTableView>("Changes");
    EXPECT_THAT(column(changes, 0), testing::AllOf(HasSubstr("Elapsed Cycles"), testing::Not(HasSubstr("__"))));
    EXPECT_LE(changes.horizontalHeader()->length(), changes.viewport()->width());
}

} // namespace
} // namespace wg::test
