// The timeline and the panels around it, on a file whose every event is known.
#include "tests/support/sample_sessions.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/event_colours.h"
#include "ui/panels/events_model.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/summary_model.h"

#include <QAction>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTextBrowser>

#include <set>

namespace wg::test {
namespace {

using ui::EventsModel;
using ui::SummaryModel;

class Browsing : public Window {
protected:
    void load(const std::string& sql = {}) {
        writeNvprofFile("sample", sql);
        open("sample");
    }
    [[nodiscard]] TimeSpan shown() const { return scene().viewport().span(); }
    [[nodiscard]] QRgb colourAt(QPoint point) const { return view().viewport()->grab().toImage().pixel(point); }
    [[nodiscard]] std::string textOf(const QString& panel) const {
        return named<QTextBrowser>(panel).toPlainText().toStdString();
    }

    static void clickHeader(QTableView& table, int section) {
        QHeaderView& header = *table.horizontalHeader();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(section) + 20, 5});
        ui::settle();
    }
    void filter(QTableView& table, const QString& text) const {
        QWidget* panel = table.parentWidget();
        for (; panel->findChild<QLineEdit*>() == nullptr; panel = panel->parentWidget()) {
        }
        panel->findChild<QLineEdit*>()->setFocus();
        type(text);
        ui::settle();
    }
};

TEST_F(Browsing, OpensOnTheGpuWorkAndDrawsIt) {
    load();
    EXPECT_NEAR(static_cast<double>(shown().startNs), 4000, 3000);
    EXPECT_NEAR(static_cast<double>(shown().endNs), 80'000, 3000);
    const NameId saxpy = document().summary().rows(SummaryGroup::Gpu).front().name;
    EXPECT_EQ(colourAt(pointAt(RowKind::Stream, 42'000)), colourOf(document().catalog().name(saxpy)));
    EXPECT_EQ(colourAt(pointAt(RowKind::Stream, 37'500)), ui::Theme::colours().base.rgb());
}

TEST_F(Browsing, AStrayCopyOfTheSetUpDoesNotWidenTheGpuWork) {
    load("UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET end = start + 100");
    press(Qt::Key_G);
    EXPECT_NEAR(static_cast<double>(shown().startNs), 15'000, 3000);
}

TEST_F(Browsing, AClickFillsEveryPanelAndJoinsTheCall) {
    load();
    const QPoint aboveKernel = pointAt(RowKind::Stream, 40'000) + QPoint(6, -scene().lineHeightPx() / 2 - 4);
    const QRgb withoutArrow = colourAt(aboveKernel);
    click(pointAt(RowKind::Stream, 60'000));
    EXPECT_EQ(selected(), "saxpy@40000");
    EXPECT_NE(colourAt(aboveKernel), withoutArrow);
    EXPECT_THAT(textOf("Properties"), testing::AllOf(HasSubstr("40.00 µs"), HasSubstr("cudaLaunchKernel")));
    EXPECT_THAT(textOf("Launch configuration"), HasSubstr("32,768"));
    EXPECT_EQ(named<QTableView>("Summary").selectionModel()->selectedRows().value(0).data(), "saxpy");
    press(Qt::Key_3, Qt::ControlModifier);
    EXPECT_EQ(named<QTableView>("Events").selectionModel()->selectedRows(EventsModel::Duration).value(0).data(),
              "40.00 µs");

    press(Qt::Key_BracketLeft);
    EXPECT_EQ(selected(), "cudaLaunchKernel@12000");
    press(Qt::Key_Comma);
    press(Qt::Key_BracketRight);
    EXPECT_EQ(selected(), "saxpy@15000");
    press(Qt::Key_Escape);
    EXPECT_EQ(selected(), "nothing");
}

TEST_F(Browsing, TheWheelZoomsAboutThePointerAndDraggingPans) {
    load();
    const TimeSpan first = shown();
    const QPointF pointer = pointAt(RowKind::Stream, 35'000);
    const std::int64_t ns = scene().nsAt(pointer.x());
    QWheelEvent wheel(pointer, pointer, {}, {0, 600}, Qt::NoButton, Qt::ControlModifier, Qt::NoScrollPhase, false);
    QApplication::sendEvent(view().viewport(), &wheel);
    EXPECT_LT(shown().durationNs(), first.durationNs() / 4);
    EXPECT_EQ(scene().nsAt(pointer.x()), ns);

    drag(*view().viewport(), pointer.toPoint(), pointer.toPoint() + QPoint(100, 0), Qt::RightButton);
    EXPECT_EQ(scene().nsAt(pointer.x() + 100), ns);
    press(Qt::Key_Backspace);
    EXPECT_EQ(shown(), first);
    press(Qt::Key_0);
    EXPECT_EQ(shown(), (TimeSpan{0, 100'001}));
}

TEST_F(Browsing, DraggingMeasures) {
    load();
    drag(*view().viewport(), pointAt(RowKind::Stream, 50'000), pointAt(RowKind::Stream, 20'000));
    ASSERT_TRUE(document().range());
    EXPECT_NEAR(static_cast<double>(document().range()->durationNs()), 30'000, 200);
    EXPECT_THAT(textOf("Properties"), HasSubstr(formatDuration(document().range()->durationNs())));
}

TEST_F(Browsing, OverlapsStackAndKernelRowsStartFolded) {
    load("INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (150000, 170000, 0, 1, 8, 4, 1, 1, 1, 1, 1, 1, 1, "
         "1)");
    click(pointAt(RowKind::Compute, 60'000, 1));
    EXPECT_EQ(selected(), "saxpy@50000");
    EXPECT_FALSE(scene().rows().isListed(nodeOf(RowKind::Kernel)));
    for (const RowKind kind : {RowKind::DeviceBusy, RowKind::Kernel}) {
        click({40, scene().plot().top() + scene().rows().place(nodeOf(kind))->topPx + 5});
    }
    EXPECT_TRUE(scene().rows().isListed(nodeOf(RowKind::Kernel)));
}

TEST_F(Browsing, SummarySortsFiltersAndLeadsToEvents) {
    load();
    press(Qt::Key_2, Qt::ControlModifier);
    auto& summary = named<QTableView>("Summary");
    EXPECT_EQ(column(summary, SummaryModel::Title), "saxpy;Memcpy HtoD");
    clickHeader(summary, SummaryModel::Total);
    EXPECT_EQ(column(summary, SummaryModel::Title), "Memcpy HtoD;saxpy");

    const QPoint onCopy = pointAt(RowKind::Stream, 4200);
    const QRgb undimmed = colourAt(onCopy);
    clickCell(summary, 1, SummaryModel::Calls);
    EXPECT_NE(colourAt(onCopy), undimmed);
    clickCell(summary, 1, SummaryModel::Min);
    EXPECT_EQ(selected(), "saxpy@15000");
    filter(summary, "SAX");
    EXPECT_EQ(column(summary, SummaryModel::Title), "saxpy");

    clickCell(summary, 0, SummaryModel::Title);
    press(Qt::Key_Return);
    EXPECT_EQ(column(named<QTableView>("Events"), EventsModel::Duration), "20.00 µs;40.00 µs");
}

TEST_F(Browsing, SelectingAllOfAFreshSummaryCopiesItsVisibleColumns) {
    load();
    press(Qt::Key_2, Qt::ControlModifier);
    auto& summary = named<QTableView>("Summary");
    summary.selectionModel()->clearCurrentIndex();
    press(Qt::Key_A, Qt::ControlModifier);
    press(Qt::Key_C, Qt::ControlModifier);
    const QStringList lines = QApplication::clipboard()->text().split('\n', Qt::SkipEmptyParts);
    ASSERT_EQ(lines.size(), 3);
    const QHeaderView& header = *summary.horizontalHeader();
    EXPECT_EQ(lines[0].count('\t') + 1, header.count() - header.hiddenSectionCount());
}

TEST_F(Browsing, EventsScrollSortAndRevealWhatIsChosen) {
    load("WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
         "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 1000, i * 1000 + 1 + i % 500, 20, 42, 5, i, 0 FROM n");
    press(Qt::Key_3, Qt::ControlModifier);
    auto& events = named<QTableView>("Events");
    EXPECT_LT(events.model()->rowCount(), 30);
    press(Qt::Key_End);
    press(Qt::Key_Up);
    EXPECT_EQ(selected(), "cudaMalloc@19899000");
    EXPECT_TRUE(shown().startNs < 19'899'000 && 19'899'000 < shown().endNs);

    filter(events, "launch");
    EXPECT_EQ(column(events, EventsModel::Correlation), "2;3");
    clickHeader(events, EventsModel::Start);
    clickCell(events, 0, 0);
    EXPECT_EQ(selected(), "cudaLaunchKernel@12000");
}

TEST_F(Browsing, DamageToOneEventOrOneRowLeavesTheRestInView) {
    writeNvprofFile("sample",
                    "WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
                    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 1000, i * 1000 + 500, 20, 42, 5, i, 0 FROM n");
    ASSERT_EQ(warpglass({"import", "sample", "-o", "a.wgdb"}).status, 0);
    Database("a.wgdb", Database::Mode::Write)
        .execute("UPDATE wg_events SET name = 99999 WHERE correlation = 1;"
                 "UPDATE wg_index_blocks SET bars = x'ff' WHERE lane IN (SELECT lane FROM wg_index_blocks GROUP BY 1 "
                 "HAVING count(*) > 1)");
    open("a.wgdb");
    EXPECT_THAT(tab().findChild<ui::NoticeBar*>()->findChild<QLabel*>()->text().toStdString(), HasSubstr("damaged"));
    const Name& saxpy = *std::ranges::find(document().catalog().names, "saxpy", &Name::brief);
    EXPECT_EQ(colourAt(pointAt(RowKind::Compute, 42'000)), colourOf(saxpy));
    press(Qt::Key_3, Qt::ControlModifier);
    press(Qt::Key_End);
    EXPECT_THAT(column(named<QTableView>("Events"), EventsModel::Correlation), testing::EndsWith(";20000"));
}

TEST_F(Browsing, AChartLeadsToALaunch) {
    load();
    press(Qt::Key_K, Qt::ControlModifier);
    auto& histogram = named<QWidget>("Launches by duration");
    QTest::mouseClick(&histogram, Qt::LeftButton, {}, {histogram.width() - 30, 40});
    ui::settle();
    EXPECT_EQ(selected(), "saxpy@40000");
    press(Qt::Key_K, Qt::ControlModifier);
    QTest::mouseClick(&named<QWidget>("Duration over time"), Qt::LeftButton, {}, {60, 50});
    ui::settle();
    EXPECT_EQ(selected(), "saxpy@15000");
}

TEST_F(Browsing, ARangeHasItsStatisticsAndTheTablesFollowIt) {
    load();
    click(pointAt(RowKind::RuntimeApi, 12'500));
    press(Qt::Key_I);
    press(Qt::Key_BracketRight);
    press(Qt::Key_Comma);
    press(Qt::Key_O);
    EXPECT_EQ(document().range(), (TimeSpan{12'000, 35'000}));
    EXPECT_THAT(textOf("Properties"), HasSubstr("20.00 µs (87.0% of the range)"));
    auto& summary = named<QTableView>("Summary");
    EXPECT_EQ(column(summary, SummaryModel::Calls), "1");
    EXPECT_EQ(column(summary, SummaryModel::Max), "20.00 µs");
    press(Qt::Key_3, Qt::ControlModifier);
    EXPECT_EQ(column(named<QTableView>("Events"), EventsModel::Title), "step;cudaLaunchKernel;saxpy");
    press(Qt::Key_1, Qt::ControlModifier);
    press(Qt::Key_T);
    EXPECT_EQ(column(summary, SummaryModel::Calls), "2;1");
}

TEST_F(Browsing, SearchDimsCountsStepsAndWraps) {
    load();
    const QPoint onKernel = pointAt(RowKind::Stream, 42'000);
    const QRgb undimmed = colourAt(onKernel);
    press(Qt::Key_F, Qt::ControlModifier);
    type("^(cuda)?mem");
    ui::settle();
    EXPECT_EQ(named<QLabel>("Matches").text(), "No match");
    press(Qt::Key_X, Qt::AltModifier);
    EXPECT_EQ(named<QLabel>("Matches").text(), "Matches: 2");
    EXPECT_NE(colourAt(onKernel), undimmed);
    for (const char* expected : {"Memcpy HtoD@4000", "cudaMemcpy@1000", "Memcpy HtoD@4000"}) {
        press(Qt::Key_Return);
        EXPECT_EQ(selected(), expected);
    }
    press(Qt::Key_Return, Qt::ShiftModifier);
    EXPECT_EQ(selected(), "cudaMemcpy@1000");
    press(Qt::Key_Escape);
    EXPECT_EQ(colourAt(onKernel), undimmed);
    EXPECT_TRUE(view().hasFocus());
}

TEST_F(Browsing, ARangeIsDrawnOverTheWorkThatItLaunched) {
    load("UPDATE CUPTI_ACTIVITY_KIND_MARKER SET timestamp = iif(flags = 2, 109500, 114000)");
    click(pointAt(RowKind::GpuRanges, 36'000));
    EXPECT_EQ(selected(), "step@8500");
    EXPECT_THAT(textOf("Properties"), HasSubstr("60.00 µs of GPU work, spread over 65.00 µs; kernels: 2"));
    auto& summary = named<QTableView>("Summary");
    EXPECT_EQ(column(summary, SummaryModel::Total) + " " + column(summary, SummaryModel::GpuTime), "4.500 µs 60.00 µs");
    press(Qt::Key_BracketLeft);
    EXPECT_EQ(scene().currentNode(), nodeOf(RowKind::Ranges));
}

TEST_F(Browsing, RowsArePinnedHiddenAndFoldedFromTheKeyboard) {
    load();
    for (int row = 0; row < 10 && scene().currentNode() != nodeOf(RowKind::Compute); ++row) {
        press(Qt::Key_Down);
    }
    press(Qt::Key_P);
    EXPECT_EQ(scene().rows().rowAt(1)->node, nodeOf(RowKind::Compute));
    press(Qt::Key_Comma);
    EXPECT_EQ(selected(), "saxpy@40000");
    press(Qt::Key_H);
    EXPECT_FALSE(scene().rows().isListed(nodeOf(RowKind::Compute)));
    press(Qt::Key_H, Qt::ShiftModifier);
    EXPECT_TRUE(scene().rows().isListed(nodeOf(RowKind::Compute)));
    for (int row = 0; row < 10; ++row) {
        press(Qt::Key_Up);
    }
    press(Qt::Key_Space);
    EXPECT_FALSE(scene().rows().isListed(nodeOf(RowKind::RuntimeApi)));
}

TEST_F(Browsing, TheOverviewMovesTheView) {
    load();
    auto& overview = named<QWidget>("Overview");
    press(Qt::Key_0);
    const QPoint from(pointAt(RowKind::Stream, 20'000).x(), 10);
    const QPoint to(pointAt(RowKind::Stream, 30'000).x(), 10);
    drag(overview, from, to);
    EXPECT_NEAR(static_cast<double>(shown().startNs), 20'000, 400);
    drag(overview, (from + to) / 2, (from + to) / 2 + (to - from) * 3);
    EXPECT_NEAR(static_cast<double>(shown().endNs), 60'000, 800);
}

TEST_F(Browsing, TheOverviewTellsWhatWasNotRecordedFromAnIdleGpu) {
    writeFile("trace.json", R"([
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 0, "dur": 10, "args": {"device": 0, "stream": 7}},
        {"ph": "X", "cat": "overhead", "name": "GPU work not recorded", "pid": 1, "tid": 1, "ts": 50, "dur": 50}])");
    open("trace.json");
    press(Qt::Key_0);
    const QImage overview = named<QWidget>("Overview").grab().toImage();
    const auto coloursAround = [&](std::int64_t ns) {
        std::set<QRgb> colours;
        for (int offsetPx = 0; offsetPx < 20; ++offsetPx) {
            colours.insert(overview.pixel(pointAt(RowKind::Stream, ns).x() + offsetPx, overview.height() / 2));
        }
        return colours.size();
    };
    EXPECT_EQ(coloursAround(30'000), 1);
    EXPECT_GT(coloursAround(70'000), 1);
}

TEST_F(Browsing, ColoursByStreamAreRememberedAndTheViewCanBeCopied) {
    load("INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (150000, 170000, 0, 1, 8, 4, 1, 1, 1, 1, 1, 1, 1, "
         "1)");
    const QPoint first = pointAt(RowKind::Compute, 42'000);
    const QPoint second = pointAt(RowKind::Compute, 51'000, 1);
    EXPECT_EQ(colourAt(first), colourAt(second));
    for (QAction* action : view().findChildren<QAction*>()) {
        if (action->text() == "Stream") {
            action->trigger();
        }
    }
    restart();
    open("sample");
    press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    const QImage copied = QApplication::clipboard()->image();
    EXPECT_EQ(copied.pixel(first), ui::colourOfNumber(7));
    EXPECT_EQ(copied.pixel(second), ui::colourOfNumber(8));
}

TEST_F(Browsing, ABookmarkOnAnImportAsksForSaveAsAndIsKeptFromThenOn) {
    load();
    const auto name = [this](const QString& text) {
        activate(*QApplication::activeModalWidget());
        type(text);
        press(Qt::Key_Return);
        activate(*window);
    };
    click(pointAt(RowKind::Stream, 60'000));
    chooseFile(Qt::Key_M, "first", Qt::NoModifier);
    name("slow'; -- <b>one");
    click(pointAt(RowKind::Stream, 20'000));
    press(Qt::Key_M);
    name("quick");
    const std::string both = "quick|15000|20000;slow'; -- <b>one|40000|40000";
    const std::string sql = "SELECT name, start_ns, duration_ns FROM bookmarks";
    EXPECT_EQ(query("first.wgdb", sql), both);
    chooseFile(Qt::Key_S, "second");
    warpglass({"import", "second.wgdb", "-o", "third.wgdb"});
    EXPECT_EQ(query("third.wgdb", sql), both);

    open("third.wgdb");
    press(Qt::Key_B, Qt::ShiftModifier);
    EXPECT_EQ(document().range(), (TimeSpan{40'000, 80'000}));
    press(Qt::Key_Delete);
    EXPECT_EQ(query("third.wgdb", sql), "quick|15000|20000");
}

TEST_F(Browsing, TheKeySheetListsTheKeys) {
    load();
    std::string text;
    for (const QTextBrowser* sheet : openDialog(Qt::Key_Question, Qt::NoModifier).findChildren<QTextBrowser*>()) {
        text += sheet->toPlainText().toStdString();
    }
    EXPECT_THAT(text, testing::AllOf(HasSubstr("Ctrl+wheel"), HasSubstr("Undo Zoom"), HasSubstr("Next Match")));
}

TEST_F(Browsing, NamesFromATraceStayText) {
    load("UPDATE StringTable SET value = '=<b>x</b>%1' || char(9) WHERE _id_ = 1");
    click(pointAt(RowKind::Stream, 60'000));
    EXPECT_THAT(textOf("Properties"), HasSubstr("=<b>x</b>%1\\x09"));
    auto& summary = named<QTableView>("Summary");
    EXPECT_THAT(summary.model()->index(0, 0).data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("&lt;b&gt;"));
    press(Qt::Key_2, Qt::ControlModifier);
    clickCell(summary, 0, 0);
    press(Qt::Key_C, Qt::ControlModifier);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("\n'=<b>x</b>%1\\x09\t93.8%"));
}

} // namespace
} // namespace wg::test
