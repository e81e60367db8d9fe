#include "core/storage/tables/schema.h"
#include "tests/support/kernel_reports.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/fact_sheet.h"
#include "ui/dialogs/collect_dialog.h"
#include "ui/dialogs/new_session_dialog.h"
#include "ui/kernel/section.h"
#include "ui/source/source_view.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTextBlock>
#include <QToolButton>

namespace wg::test {
namespace {

using testing::Not;

class KernelPanel : public Window {
protected:
    [[nodiscard]] std::string verdict() const { return named<ui::FactSheet>("Verdict").toPlainText().toStdString(); }
    [[nodiscard]] QToolButton& offerOf(const QString& section) const {
        return *named<ui::Section>(section).findChild<QToolButton*>();
    }
};

TEST_F(KernelPanel, WithNoCountersItGivesOccupancyAndOffersTheRest) {
    open(sourceFolder() / "tests/data/format-1.wgdb");
    press(Qt::Key_6, Qt::ControlModifier);
    EXPECT_THAT(verdict(), HasSubstr("The grid is too small"));
    EXPECT_THAT(named<QLabel>("Occupancy limit").text().toStdString(), HasSubstr("64 of its 64 warps"));
    for (const QString section : {"Share of peak", "Roofline", "Memory", "Stall reasons", "Hot lines", "All metrics"}) {
        EXPECT_TRUE(offerOf(section).isVisible()) << section.toStdString();
    }
}

TEST_F(KernelPanel, CountersAloneFillTheWindowAndTheirTableIsFiltered) {
    writeFile("metrics.csv", ncuDetails());
    open("metrics.csv");
    EXPECT_EQ(tab().findChild<ui::TimelineView*>(), nullptr);
    EXPECT_THAT(verdict(), HasSubstr("Memory bound. Memory is at 92%"));
    EXPECT_THAT(verdict(), HasSubstr("<b>Coalesce</b>"));
    EXPECT_FALSE(offerOf("Share of peak").isVisible());
    named<QLineEdit>("Filter by name or meaning").setText("gpu cycles");
    const auto& table = named<QTableView>("Metrics");
    EXPECT_EQ(column(table, 1), "505,649 cycle");
    EXPECT_THAT(table.model()->index(0, 0).data(Qt::ToolTipRole).toString().toStdString(),
                HasSubstr("duration in GPU cycles"));
    // There is no launch to go to.
    clickCell(named<QTableView>("Summary"), 0, 7);
    EXPECT_EQ(selected(), "nothing");
}

TEST_F(KernelPanel, AReportOpensOnItsHottestLineAndItsAdviceLeadsToTheFault) {
    const std::string path = "PATH=" + writeNcuReport().string();
    ASSERT_EQ(warpglass({"import", "run.ncu-rep", "-o", "run.wgdb"}, {path}).status, 0);
    open("run.wgdb");
    const auto& source = named<ui::SourceView>("Source");
    EXPECT_TRUE(source.isVisible());
    EXPECT_EQ(source.currentLine(), 9);
    EXPECT_THAT(verdict(), HasSubstr("about 50% of the kernel's time"));

    auto& sheet = named<ui::FactSheet>("Verdict");
    ASSERT_TRUE(sheet.find("tile.cu:5"));
    QTest::mouseClick(sheet.viewport(), Qt::LeftButton, {}, sheet.cursorRect().center() - QPoint(10, 0));
    ui::settle();
    EXPECT_EQ(source.textCursor().block().text().trimmed(), R"(show("a","<b>", at(y, x));)");
    const QModelIndexList selected = named<QTableView>("Instructions").selectionModel()->selectedRows(4);
    ASSERT_EQ(selected.size(), 1);
    EXPECT_EQ(selected[0].data(), "32× the passes");
}

TEST_F(KernelPanel, CollectsForTheClickedLaunchIntoACopyOfASessionOfTheFirstFormat) {
    if (!fs::exists(testPart("scripted-cuda-program"))) {
        GTEST_SKIP() << "built without the CUDA Toolkit";
    }
    fs::copy_file(sourceFolder() / "tests/data/format-1.wgdb", "old.wgdb");
    Database("old.wgdb", Database::Mode::Write)
        .prepare("UPDATE wg_meta SET value = json_set(value, '$.executable', ?, '$.cupti_path', ?, '$.environment', "
                 "json_array(?)) WHERE key = 'run'")
        .run(testPart("scripted-cuda-program").string(), testPart("libstand-in-cupti.so").string(),
             "STAND_IN_REAL_CUPTI=" TOOLKIT_CUPTI);
    Database("old.wgdb", Database::Mode::Write).execute("DELETE FROM wg_meta WHERE key = 'simulated'");
    const std::string traceBefore = warpglass({"trace", "old.wgdb"}).out;
    const std::string bytesBefore = readFile("old.wgdb");
    open("old.wgdb");
    const std::vector<std::string> second = split(
        query("old.wgdb", "SELECT id, start_ns FROM kernels WHERE graph IS NULL ORDER BY correlation LIMIT 1, 1"), '|');
    document().selectEvent(static_cast<EventId>(std::stoi(second[0])), ui::Reveal::Yes);
    ui::settle();

    chooseFile(Qt::Key_M, "new.wgdb");
    QWidget& dialog = *QApplication::activeModalWidget();
    activate(dialog);
    EXPECT_THAT(named<QLabel>("Status", &dialog).text().toStdString(),
                HasSubstr("passes of each measured launch on GH100"));
    dialog.findChild<QCheckBox*>()->setChecked(true);
    ui::settle();
    press(Qt::Key_Return);
    ui::settle();
    ASSERT_EQ(QApplication::activeModalWidget(), nullptr) << named<QLabel>("Status", &dialog).text().toStdString();
    document().selectEvent(static_cast<EventId>(std::stoi(second[0])), ui::Reveal::Yes);
    ui::settle();
    EXPECT_THAT(verdict(), HasSubstr("counters of this launch"));
    EXPECT_THAT(verdict(), HasSubstr("Uncoalesced"));
    EXPECT_FALSE(offerOf("Roofline").isVisible());
    EXPECT_EQ(query("new.wgdb", "SELECT event, value FROM metrics WHERE metric = 'dram_read_bytes'"),
              second[0] + "|2000");
    EXPECT_EQ(warpglass({"trace", "new.wgdb"}).out, traceBefore);
    EXPECT_EQ(readFile("old.wgdb"), bytesBefore);

    activate(*window);
    press(Qt::Key_8, Qt::ControlModifier);
    EXPECT_EQ(named<ui::SourceView>("Source").currentLine(), 5);
    const auto& instructions = named<QTableView>("Instructions");
    EXPECT_EQ(instructions.selectionModel()->selectedRows(2).at(0).data(), "5");
}

TEST_F(KernelPanel, CollectingAsksForTheSecretsThatTheSessionLacks) {
    fs::copy_file(sourceFolder() / "tests/data/format-1.wgdb", "old.wgdb");
    Database("old.wgdb", Database::Mode::Write)
        .execute("DELETE FROM wg_meta WHERE key = 'simulated'; UPDATE wg_meta SET value = json_object('executable', "
                 "'true', 'arguments', json_array('--token=madeUp')) WHERE key = 'run'");
    open("old.wgdb");
    auto& asking = dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_M));
    EXPECT_THAT(asking.settings().arguments, testing::ElementsAre("--token=REDACTED"));
    tap(Qt::Key_A, Qt::AltModifier);
    type("--token=typedAgain");
    press(Qt::Key_Return);
    answerFileDialog("new.wgdb");
    EXPECT_NE(dynamic_cast<ui::CollectDialog*>(QApplication::activeModalWidget()), nullptr);
}

TEST_F(KernelPanel, ItsKeyCollectsBeforeAnythingIsChosen) {
    writeNvprofFile("run.nvvp");
    open("run.nvvp");
    press(Qt::Key_M, Qt::ControlModifier);
    ASSERT_NE(QApplication::activeModalWidget(), nullptr);
    EXPECT_EQ(QApplication::activeModalWidget()->windowTitle(), "Collect Metrics");
}

TEST_F(KernelPanel, ARightClickOffersToCollectAndAnImportSaysWhyItCannot) {
    writeNvprofFile("run.nvvp");
    open("run.nvvp");
    QTest::mouseClick(view().viewport(), Qt::RightButton, {}, pointAt(RowKind::Stream, 60'000));
    ui::settle();
    EXPECT_EQ(selected(), "saxpy@40000");
    auto& menu = dynamic_cast<QMenu&>(*QApplication::activePopupWidget());
    menu.actions().front()->trigger();
    EXPECT_THAT(QApplication::activeModalWidget()->findChild<QLabel*>("qt_msgbox_label")->text().toStdString(),
                HasSubstr("does not say how to run it"));
    menu.close();
}

} // namespace
} // namespace wg::test
