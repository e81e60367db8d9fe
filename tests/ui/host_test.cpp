#include "tests/support/pretend_cuda.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/host/call_table.h"
#include "ui/host/flame_graph.h"
#include "ui/source/source_view.h"

#include <QLineEdit>
#include <QToolBar>

namespace wg::test {
namespace {

class HostPanel : public Window {
protected:
    HostPanel() {
        writeFile("train.py", "one\ntwo\nthe slow line\nthe hidden line\n");
        record("run", 20'000);
        open("run");
    }

    static void record(const fs::path& session, double loadUs) {
        const std::string file = fs::absolute("train.py");
        recordProgram(session, [&](PretendCuda& cuda) {
            repeat(10, [&] {
                cuda.launch("gemm", 40'000);
                cuda.function("train", file + ":1",
                              [&] { cuda.function("hidden", file + ":4", [&] { cuda.host(30'000); }); });
                cuda.syncDevice();
                cuda.function("train", file + ":2", [&] {
                    cuda.function("wrapper", "/env/site-packages/wraps.py:1",
                                  [&] { cuda.function("<b>load</b>", file + ":3", [&] { cuda.host(loadUs); }); });
                });
            });
        });
    }

    [[nodiscard]] ui::FlameGraph& flames() const { return named<ui::FlameGraph>("Flame graph"); }
    [[nodiscard]] ui::SourceView& source() const { return named<ui::SourceView>("Host source"); }
    void trigger(const QString& text) const {
        for (const QToolBar* bar : tab().findChildren<QToolBar*>()) {
            for (QAction* action : bar->actions()) {
                action->text() == text ? action->trigger() : void();
            }
        }
        ui::settle();
    }
};

TEST_F(HostPanel, AGapLeadsToItsStacksAndTheirLine) {
    press(Qt::Key_0);
    const auto idleRow =
        std::ranges::find(scene().rows().nodes(), NodeKind::Idle, &TreeNode::kind) - scene().rows().nodes().begin();
    click(scene()
              .boxOf(*scene().rows().place(static_cast<std::size_t>(idleRow)), 0, {110'000'000, 110'000'000})
              .center()
              .toPoint());
    EXPECT_FALSE(flames().viewport()->visibleRegion().isEmpty());
    EXPECT_FALSE(flames().boxOf("<b>load</b>").isEmpty());
    EXPECT_TRUE(flames().boxOf("hidden").isEmpty());
    EXPECT_EQ(source().currentLine(), 3);
}

TEST_F(HostPanel, FramesAreAsWideAsTheirTimeAndOpenTheirSource) {
    press(Qt::Key_H, Qt::ControlModifier);
    EXPECT_NEAR(flames().boxOf("hidden").width() / flames().boxOf("train").width(), 0.6, 0.02);
    EXPECT_EQ(source().currentLine(), 4);
    QTest::mouseClick(flames().viewport(), Qt::LeftButton, {}, flames().boxOf("<b>load</b>").center().toPoint());
    EXPECT_EQ(source().currentLine(), 3);
    press(Qt::Key_Return);
    EXPECT_TRUE(flames().boxOf("hidden").isEmpty());
    press(Qt::Key_Up);
    EXPECT_EQ(source().currentLine(), 1);

    EXPECT_TRUE(flames().boxOf("wrapper").isEmpty());
    trigger("Only My Code");
    EXPECT_FALSE(flames().boxOf("wrapper").isEmpty());
    trigger("Only While the GPU Is Idle");
    EXPECT_GT(flames().boxOf("<b>load</b>").width() / flames().boxOf("train").width(), 0.98);
}

TEST_F(HostPanel, TablesGoBothWaysAndCanBeSearched) {
    press(Qt::Key_H, Qt::ControlModifier);
    const QAbstractItemModel& calls = *named<ui::CallTable>("Calls").model();
    new QAbstractItemModelTester(named<ui::CallTable>("Calls").model(),
                                 QAbstractItemModelTester::FailureReportingMode::Fatal, &tab());
    trigger("Top Down");
    EXPECT_EQ(calls.index(0, 0, calls.index(0, 0)).data(), "hidden");
    trigger("Bottom Up");
    EXPECT_EQ(calls.index(0, 0, calls.index(0, 0)).data(), "train");
    named<QLineEdit>("Find a function").setText("LOAD");
    ASSERT_EQ(calls.rowCount(), 1);
    EXPECT_EQ(calls.index(0, ui::CallTreeModel::Place).data(), "train.py:3");
}

TEST_F(HostPanel, AFindingLeadsToItsLine) {
    press(Qt::Key_9, Qt::ControlModifier);
    press(Qt::Key_Tab);
    press(Qt::Key_Tab);
    press(Qt::Key_Return);
    EXPECT_FALSE(source().visibleRegion().isEmpty());
    EXPECT_EQ(source().currentLine(), 3);
}

TEST_F(HostPanel, AShortFunctionThatIsAskedForFillsTheFlameGraph) {
    record("short", 2000);
    open("short");
    Q_EMIT document().hostSourceRequested({.function = "<b>load</b>", .file = fs::absolute("train.py"), .line = 3},
                                          std::nullopt);
    ui::settle();
    EXPECT_EQ(flames().boxOf("<b>load</b>").width(), flames().viewport()->width());
}

TEST_F(HostPanel, AComparisonListsTheFunctionsThatChanged) {
    record("slower", 40'000);
    window->compare({{std::vector<fs::path>{"run"}, std::vector<fs::path>{"slower"}}});
    ui::settle();
    EXPECT_EQ(column(named<QTableView>("Host functions that changed", &*window), 0), "<b>load</b> (train.py:3)");
}

} // namespace
} // namespace wg::test
