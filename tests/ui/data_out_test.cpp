// The SQL panel, exports, and other profilers' files in the window.
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"

#include <QClipboard>
#include <QFileDialog>
#include <QLabel>
#include <QPlainTextEdit>

namespace wg::test {
namespace {

class DataOut : public Window {
protected:
    DataOut() {
        writeNvprofFile("a");
        open("a");
    }

    void startQuery(const QString& sql) {
        press(Qt::Key_7, Qt::ControlModifier);
        press(Qt::Key_A, Qt::ControlModifier);
        type(sql);
        tap(Qt::Key_Return, Qt::ControlModifier);
    }
    QTableView& runQuery(const QString& sql) {
        startQuery(sql);
        ui::settle();
        return named<QTableView>("Query");
    }
    [[nodiscard]] bool shows(const QString& text) const {
        return std::ranges::any_of(tab().findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().contains(text);
        });
    }
    std::string exported(QTableView& table) {
        table.actions().back()->trigger();
        answerFileDialog(table.accessibleName().toStdString());
        return readFile(table.accessibleName().toStdString() + ".csv");
    }
};

TEST_F(DataOut, QueryRowsLeadToTheTimeline) {
    clickCell(runQuery("SELECT id, duration_ns FROM kernels ORDER BY 2 DESC"), 0, 1);
    EXPECT_EQ(selected(), "saxpy@40000");
    clickCell(runQuery("SELECT start_ns, duration_ns FROM memcpys"), 0, 0);
    EXPECT_EQ(document().range(), TimeSpan({4000, 8000}));
    clickCell(runQuery("SELECT name FROM ranges"), 0, 0);
    EXPECT_EQ(document().catalog().name(*document().focusedName()).full, "step");
}

TEST_F(DataOut, AQueryCanFailOrBeCancelledAndTheNextStillRuns) {
    runQuery("DELETE FROM wg_events");
    EXPECT_TRUE(shows("read-only"));
    startQuery("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n");
    press(Qt::Key_Escape);
    EXPECT_TRUE(shows("cancelled"));
    EXPECT_EQ(column(runQuery("SELECT count(*) FROM kernels"), 0), "2");
}

TEST_F(DataOut, EveryTableCopiesAndExportsWhatItShows) {
    EXPECT_THAT(exported(named<QTableView>("Summary")),
                testing::AllOf(HasSubstr(",60000,2,"), testing::Not(HasSubstr("cudaMemcpy"))));
    document().selectRange(TimeSpan{36000, 41000});
    press(Qt::Key_3, Qt::ControlModifier);
    EXPECT_EQ(std::ranges::count(exported(named<QTableView>("Events")), '\n'), 3);

    QTableView& result = runQuery("SELECT -1 AS n, ' =A1' AS t");
    clickCell(result, 0, 0);
    press(Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QApplication::clipboard()->text().toStdString(), "n\tt\n-1\t' =A1\n");
    EXPECT_EQ(exported(result), "n,t\n-1,' =A1\n");
}

TEST_F(DataOut, TheSessionOrItsSelectedRangeIsExported) {
    chooseFile(Qt::Key_E, "all");
    EXPECT_THAT(readFile("all.json"), HasSubstr("cudaLaunchKernel"));
    document().selectRange(TimeSpan{36000, 41000});
    chooseFile(Qt::Key_E, "cut.wgdb", Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(query("cut.wgdb", "SELECT duration_ns FROM kernels"), "40000");
}

TEST_F(DataOut, TheReportOfTheSessionOrItsSelectedRangeIsExportedAsAPage) {
    chooseFile(Qt::Key_E, "all.html");
    EXPECT_THAT(readFile("all.html"),
                testing::AllOf(HasSubstr("<title>saxpy: 20.00 µs"), HasSubstr("<title>saxpy: 40.00 µs")));
    document().selectRange(TimeSpan{45000, 60000});
    chooseFile(Qt::Key_E, "cut.html", Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(readFile("cut.html"), testing::AllOf(HasSubstr("The timeline of the chosen stretch"),
                                                     testing::Not(HasSubstr("<title>saxpy: 20.00 µs"))));
}

TEST_F(DataOut, SeveralFilesOpenAsOneSessionWithTheirOwnRows) {
    writeFile("torch", pyTorchTrace());
    writeNsysFile("nsys");
    window->openTogether({"torch", "nsys"});
    ui::settle();
    EXPECT_EQ(document().catalog().processes.size(), 3);
    view().setFocus();
    press(Qt::Key_Asterisk);
    click(pointAt(RowKind::Operators, 51000, 1));
    EXPECT_EQ(selected(), "aten::mm@21000");
    EXPECT_EQ(column(named<QTableView>("Summary"), 0), "aten::linear;aten::mm");
}

} // namespace
} // namespace wg::test
