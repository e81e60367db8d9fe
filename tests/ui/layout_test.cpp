#include "core/base/installation.h"
#include "tests/support/pretend_cuda.h"
#include "tests/ui/window_fixture.h"
#include "ui/document/explainer.h"
#include "ui/findings/finding_list.h"
#include "ui/panels/notice_bar.h"

#include <QLabel>
#include <QMenu>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>
#include <QTreeView>

namespace wg::test {
namespace {

using testing::Not;

class Layout : public Window {
protected:
    Layout() {
        recordProgram("run", [](PretendCuda& cuda) {
            repeat(4, [&] {
                cuda.launch("gemm", 1000);
                cuda.copy(PretendCuda::Towards::Host, 8);
                cuda.syncStream();
                cuda.range("load", [&] { cuda.host(3000); });
            });
        });
        reopen();
    }

    void reopen() {
        restart();
        window->resize(1366, 768);
        open("run");
    }
    [[nodiscard]] std::string lowerTabs() const {
        const QTabBar& bar = *named<QWidget>("Lower pane").findChild<QTabBar*>();
        QStringList titles;
        for (int number = 0; number < bar.count(); ++number) {
            if (bar.isTabVisible(number)) {
                titles << bar.tabText(number);
            }
        }
        return titles.join(';').toStdString();
    }
    [[nodiscard]] std::string textInSight(const QString& pane) const {
        QString text;
        for (const QLabel* label : named<QWidget>(pane).findChildren<QLabel*>()) {
            text += label->isVisible() ? label->text() : QString();
        }
        return text.toStdString();
    }
    [[nodiscard]] ui::FindingList& findings() const { return named<ui::FindingList>("Findings"); }
    void resetLayout() const {
        const QList<QAction*> actions = tab().workspace()->menus().back()->actions();
        (*std::ranges::find(actions, "Reset Layout", &QAction::text))->trigger();
        ui::settle();
    }
};

TEST_F(Layout, ARecordingWithNothingWrongHasNoNotice) {
    open(installation::demoSession());
    ASSERT_FALSE(document().catalog().diagnostics.empty());
    EXPECT_TRUE(tab().findChild<ui::NoticeBar*>()->isHidden());
}

TEST_F(Layout, OnALaptopTheTimelineHasItsRoomBesideTheFirstFinding) {
    Q_EMIT document().failed(QString("A long notice. ").repeated(40));
    ui::settle();
    EXPECT_LE(tab().findChild<ui::NoticeBar*>()->height(), window->fontMetrics().height() * 2);
    EXPECT_EQ(window->size(), QSize(1366, 768));
    EXPECT_GE(view().width(), 1000);
    EXPECT_GE(view().height(), 380);
    const QTextCursor saving = findings().document()->find("Could save");
    EXPECT_TRUE(findings().viewport()->visibleRegion().contains(findings().cursorRect(saving).center()));
}

TEST_F(Layout, AnEmptyPanelHasNoTabUntilItsKeyAsksWhy) {
    const std::string usual = "Critical Path;Code;Kernel;Tables";
    EXPECT_EQ(lowerTabs(), usual);
    for (const auto& [key, reason] : {std::pair(Qt::Key_J, "no collectives"),
                                      {Qt::Key_Y, "no records of allocated memory"},
                                      {Qt::Key_H, "no CPU samples"},
                                      {Qt::Key_8, "has not been sampled"},
                                      {Qt::Key_4, "no program output"}}) {
        press(key, Qt::ControlModifier);
        EXPECT_THAT(textInSight("Lower pane"), HasSubstr(reason));
    }
    EXPECT_EQ(lowerTabs(), usual + ";Console");
    press(Qt::Key_2, Qt::ControlModifier);
    EXPECT_EQ(lowerTabs(), usual);
}

TEST_F(Layout, DetailsFollowTheSelectionAndLeaveTheTimelineWhereItIs) {
    auto& properties = named<QTextBrowser>("Properties");
    const QRect before(view().mapToGlobal(QPoint()), view().size());
    EXPECT_FALSE(properties.isVisible());
    press(Qt::Key_0);
    click(pointAt(RowKind::Compute, 500'000));
    EXPECT_TRUE(properties.isVisible());
    EXPECT_EQ(QRect(view().mapToGlobal(QPoint()), view().size()), before);
    follow("Open in the Kernel panel", properties);
    EXPECT_TRUE(named<QTextBrowser>("Verdict").isVisible());
    press(Qt::Key_Escape);
    EXPECT_FALSE(properties.isVisible());
    press(Qt::Key_5, Qt::ControlModifier);
    EXPECT_TRUE(properties.isVisible());
}

TEST_F(Layout, AnyPanelFillsTheWindow) {
    for (const auto& [key, pane] : {std::pair(Qt::Key_1, "Main pane"),
                                    {Qt::Key_9, "Side pane"},
                                    {Qt::Key_5, "Details pane"},
                                    {Qt::Key_2, "Lower pane"}}) {
        press(key, Qt::ControlModifier);
        const QSize usual = named<QWidget>(pane).size();
        press(Qt::Key_F11);
        EXPECT_EQ(named<QWidget>(pane).size(), tab().size()) << pane;
        press(Qt::Key_F11);
        EXPECT_EQ(named<QWidget>(pane).size(), usual) << pane;
    }
}

TEST_F(Layout, DraggedSizesAreKeptUntilTheLayoutIsReset) {
    const QSize usual = view().size();
    drag(*tab().findChild<ui::PanelLayout*>()->handle(1), {2, 100}, {102, 100});
    const int draggedPx = view().width();
    EXPECT_LT(draggedPx, usual.width() - 90);
    reopen();
    EXPECT_NEAR(view().width(), draggedPx, 1);
    named<QToolButton>("Collapse").click();
    ui::settle();
    EXPECT_GT(view().height(), usual.height() + 100);
    resetLayout();
    EXPECT_EQ(view().size(), usual);
}

TEST_F(Layout, OneFindingAtATimeIsOpen) {
    const std::vector<Finding>& all = document().explainer()->shown()->findings;
    ASSERT_GE(all.size(), 2);
    const auto text = [this] { return findings().toPlainText().toStdString(); };
    EXPECT_THAT(text(), testing::AllOf(HasSubstr(all[0].evidence), Not(HasSubstr(all[1].evidence))));
    follow(ui::qs(all[1].title), findings());
    EXPECT_THAT(text(), testing::AllOf(Not(HasSubstr(all[0].evidence)), HasSubstr(all[1].evidence)));
    EXPECT_EQ(document().explainer()->highlights().at(0).spans, all[1].spans);
    follow("▾", findings());
    EXPECT_THAT(text(), Not(HasSubstr(all[1].evidence)));
}

TEST_F(Layout, BackReturnsToTheViewTheSelectionAndThePanel) {
    press(Qt::Key_0);
    click(pointAt(RowKind::Compute, 500'000));
    const std::string kernel = selected();
    const TimeSpan whole = scene().viewport().span();
    follow("Zoom to the longest", findings());
    const TimeSpan zoomed = scene().viewport().span();
    ASSERT_LT(zoomed.durationNs(), whole.durationNs() / 2);
    ASSERT_EQ(selected(), "nothing");
    press(Qt::Key_3, Qt::ControlModifier);

    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_TRUE(named<QTableView>("Critical path").isVisible());
    EXPECT_EQ(scene().viewport().span(), zoomed);
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_EQ(scene().viewport().span(), whole);
    EXPECT_EQ(selected(), kernel);
    EXPECT_THAT(document().explainer()->highlights(), testing::IsEmpty());

    press(Qt::Key_Right, Qt::AltModifier);
    EXPECT_EQ(scene().viewport().span(), zoomed);
    EXPECT_THAT(document().explainer()->highlights(), Not(testing::IsEmpty()));
    QTest::mouseClick(view().viewport(), Qt::ForwardButton);
    EXPECT_TRUE(named<QTableView>("Events").isVisible());
}

TEST_F(Layout, WithoutStacksAGapLeadsToTheRangeThatTheHostWasIn) {
    press(Qt::Key_0);
    const auto row =
        std::ranges::find(scene().rows().nodes(), NodeKind::Idle, &TreeNode::kind) - scene().rows().nodes().begin();
    click(scene()
              .boxOf(*scene().rows().place(static_cast<std::size_t>(row)), 0, {2'000'000, 2'000'000})
              .center()
              .toPoint());
    const auto& tree = named<QTreeView>("Tree");
    EXPECT_TRUE(tree.isVisible());
    EXPECT_THAT(tree.model()->match(tree.model()->index(0, 0), Qt::DisplayRole, "load"), testing::SizeIs(1));
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_FALSE(tree.isVisible());
    EXPECT_FALSE(document().range());
}

TEST_F(Layout, ALongNameInTheHeadlineWrapsAndIsNotCutOff) {
    recordProgram("long", [](PretendCuda& cuda) {
        repeat(4, [&] {
            cuda.launch("gemm", 1000);
            cuda.range(std::string(90, 'n'), [&] { cuda.host(9000); });
        });
    });
    open("long");
    const auto& headline = named<QLabel>("Headline");
    ASSERT_THAT(headline.text().toStdString(), HasSubstr("nnnn"));
    const QRect needed = headline.fontMetrics().boundingRect(headline.rect(), Qt::TextWordWrap, headline.text());
    EXPECT_TRUE(headline.rect().contains(needed));
}

TEST_F(Layout, ARowOfTheCriticalPathLeadsToItsEvents) {
    clickCell(named<QTableView>("Critical path"), 1, 0);
    press(Qt::Key_Return);
    EXPECT_TRUE(named<QTableView>("Events").isVisible());
    EXPECT_EQ(named<QTableView>("Events").model()->rowCount(), 4);
}

TEST_F(Layout, BackFromALineGivesTheTimelineItsRoomAndSelectsNothing) {
    open(installation::demoSession());
    const int heightPx = scene().plot().height();
    follow("Go to pipeline.cpp", findings());
    ASSERT_LT(scene().plot().height(), heightPx);
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_EQ(scene().plot().height(), heightPx);
    named<QTableView>("Critical path").setFocus(Qt::TabFocusReason);
    EXPECT_EQ(document().focusedName(), std::nullopt);
}

TEST_F(Layout, BackTurnsTheCriticalPathsSwitchOnAgain) {
    const QList<QAction*> actions = tab().findChildren<QAction*>();
    QAction* path = *std::ranges::find(actions, "Highlight the Critical Path", &QAction::text);
    path->trigger();
    ASSERT_TRUE(path->isChecked());
    follow("Zoom to the longest", findings());
    ASSERT_FALSE(path->isChecked());
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_TRUE(path->isChecked());
}

} // namespace
} // namespace wg::test
