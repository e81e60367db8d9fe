#include "tests/support/torch_events.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/document/explainer.h"
#include "ui/operators/memory_chart.h"
#include "ui/operators/shape_roofline.h"
#include "ui/operators/tree_flames.h"
#include "ui/operators/tree_table.h"
#include "ui/source/source_view.h"
#include <QHeaderView>

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QToolBar>

namespace wg::test {
namespace {

class OperatorPanels : public Window {
protected:
    OperatorPanels() {
        writeFile("model.py", "one\ntwo\ndef forward():\n");
        writeFile("run.json", a100TraceOf(trainingStep()));
        open("run.json");
    }

    [[nodiscard]] ui::TreeTable& rows() const { return named<ui::TreeTable>("Tree"); }
    [[nodiscard]] std::string details() const {
        return named<ui::FactSheet>("Details of the row").toPlainText().toStdString();
    }
    [[nodiscard]] std::string selectedName() const {
        return document().selection() ? document().catalog().name(document().selection()->event.name).full : "";
    }
    void showView(const QString& title) const {
        for (QAction* action : named<QComboBox>("Levels").parentWidget()->actions()) {
            action->text() == title ? action->trigger() : void();
        }
        ui::settle();
    }
    void typeLevels(const QString& levels) const {
        QLineEdit* field = named<QComboBox>("Levels").lineEdit();
        field->setText(levels);
        QTest::keyClick(field, Qt::Key_Return);
        ui::settle();
    }
    static void clickIn(QWidget& widget, QPoint point) {
        QWidget* child = widget.childAt(point);
        QTest::mouseClick(child, Qt::LeftButton, {}, child->mapFrom(&widget, point));
        ui::settle();
    }
};

TEST_F(OperatorPanels, ARowLightsItsEventsAndShowsItsLimitAndItsLine) {
    press(Qt::Key_T, Qt::ControlModifier);
    new QAbstractItemModelTester(rows().model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &tab());
    typeLevels("layer");
    const QModelIndex quick = rows().model()->index(1, 0, rows().model()->index(0, 0));
    EXPECT_EQ(quick.data(), "Linear_1");
    clickIn(rows(), rows().viewport()->mapToParent(rows().visualRect(quick).center()));
    EXPECT_THAT(details(), HasSubstr("Limited by memory"));
    EXPECT_EQ(named<ui::SourceView>("Source of the row").currentLine(), 3);
    EXPECT_EQ(selectedName(), "gemv2T_kernel");
    std::vector<TimeSpan> lit;
    for (const bottlenecks::Highlight& highlight : document().explainer()->highlights()) {
        lit.insert(lit.end(), highlight.spans.begin(), highlight.spans.end());
    }
    EXPECT_THAT(lit, testing::UnorderedElementsAre(TimeSpan{50'000, 90'000}, TimeSpan{55'000'000, 55'100'000}));

    typeLevels("nonsense");
    EXPECT_EQ(rows().model()->index(0, 0).data(), "Block_0");

    view().setFocus();
    press(Qt::Key_Escape);
    EXPECT_THAT(details(), HasSubstr("The whole run"));
}

TEST_F(OperatorPanels, TheTreesColumnsAreWideEnoughForTheirTitles) {
    press(Qt::Key_T, Qt::ControlModifier);
    typeLevels("layer");
    const QHeaderView& header = *rows().header();
    ASSERT_GT(header.count(), 2);
    for (int section = 1; section < header.count(); ++section) {
        EXPECT_GE(header.sectionSize(section), header.sectionSizeHint(section)) << section;
    }
}

TEST_F(OperatorPanels, TheTreesNamesKeepTheirRoomInANarrowPanel) {
    press(Qt::Key_T, Qt::ControlModifier);
    rows().setFixedWidth(500);
    ui::settle();
    EXPECT_GT(rows().columnWidth(0), rows().fontMetrics().horizontalAdvance("aten::_softmax_backward_data"));
}

TEST_F(OperatorPanels, ASourcePaneKeepsItsLineInTheMiddleWhenItsSizeChanges) {
    ui::SourceView view;
    view.resize(400, 600);
    view.show();
    view.setSource(QString("line\n").repeated(200), {});
    view.goToLine(80);
    view.resize(400, 150);
    QCoreApplication::processEvents();
    EXPECT_TRUE(view.viewport()->rect().contains(view.cursorRect().center()));
    view.resize(400, 600);
    QCoreApplication::processEvents();
    EXPECT_NEAR(view.cursorRect().center().y(), 300, 50);
}

TEST_F(OperatorPanels, TheChosenRowStaysChosenInEveryView) {
    press(Qt::Key_T, Qt::ControlModifier);
    typeLevels("operator, shape");
    rows().setCurrentIndex(rows().model()->index(0, 0, rows().model()->index(0, 0)));
    ui::settle();
    const QString title = rows().currentIndex().data().toString();
    const std::string described = details();
    ASSERT_THAT(described, HasSubstr("Main kernel"));
    for (const char* view : {"Flame Graph", "Roofline", "Table"}) {
        showView(view);
        EXPECT_EQ(details(), described) << view;
    }
    EXPECT_EQ(rows().selectionModel()->selectedRows().value(0).data(), title);
    typeLevels("pass, operator, shape");
    EXPECT_EQ(rows().selectionModel()->selectedRows().value(0).data(), title);
}

TEST_F(OperatorPanels, TheTreeReadsNoEventsUntilItIsInView) {
    EXPECT_TRUE(rows().model() == nullptr || rows().model()->rowCount() == 0);
    press(Qt::Key_T, Qt::ControlModifier);
    EXPECT_GT(rows().model()->rowCount(), 0);
}

TEST_F(OperatorPanels, TheTreeKeepsToTheSelectedRange) {
    press(Qt::Key_T, Qt::ControlModifier);
    typeLevels("kernel");
    EXPECT_EQ(rows().model()->rowCount(), 3);
    document().selectRange(TimeSpan{50'000'000, 60'000'000});
    ui::settle();
    EXPECT_EQ(rows().model()->rowCount(), 1);
}

TEST_F(OperatorPanels, FlamesAreAsWideAsTheirGpuTime) {
    press(Qt::Key_T, Qt::ControlModifier);
    typeLevels("pass");
    showView("Flame Graph");
    auto& flames = named<ui::TreeFlames>("Tree as a flame graph");
    const QRectF widest = flames.boxWhere([](std::size_t) { return true; });
    EXPECT_NEAR(widest.width() / flames.viewport()->width(), 800.0 / 1300, 0.01);
    clickIn(flames, widest.center().toPoint());
    EXPECT_EQ(selectedName(), "ampere_sgemm_128x64_tn");
}

TEST_F(OperatorPanels, EachPointOfTheRooflineLeadsToItsKernel) {
    press(Qt::Key_T, Qt::ControlModifier);
    showView("Roofline");
    auto& roofline = *tab().findChild<ui::ShapeRoofline*>();
    std::vector<std::string> kernels;
    for (std::size_t node = 0; node < 20; ++node) {
        if (const std::optional<QPoint> point = roofline.pointOf(node)) {
            clickIn(roofline, *point);
            kernels.push_back(selectedName());
        }
    }
    EXPECT_THAT(kernels,
                testing::UnorderedElementsAre("ampere_sgemm_128x64_nn", "ampere_sgemm_128x64_tn", "gemv2T_kernel"));
}

TEST_F(OperatorPanels, MemoryLeadsToItsOperatorItsLineAndAnyStretch) {
    press(Qt::Key_Y, Qt::ControlModifier);
    auto& holders = named<QTableView>("Memory");
    EXPECT_THAT(named<QLabel>("Peak").text().toStdString(), HasSubstr("5.37 KiB"));
    EXPECT_GT(named<QLabel>("Peak").width(), 300);
    EXPECT_EQ(holders.model()->rowCount(), 3);
    clickCell(holders, 0, 0);
    EXPECT_EQ(selectedName(), "aten::mm");
    EXPECT_EQ(named<ui::SourceView>("Source of the allocation").currentLine(), 3);

    QWidget* plot = tab().findChild<ui::MemoryChart*>()->findChild<QWidget*>();
    QTest::mousePress(plot, Qt::LeftButton, {}, {plot->width() * 35 / 100, 40});
    QTest::mouseRelease(plot, Qt::LeftButton, {}, {plot->width() * 50 / 100, 40});
    ui::settle();
    EXPECT_TRUE(document().range());
    EXPECT_EQ(holders.model()->rowCount(), 2);
}

} // namespace
} // namespace wg::test
