// Sessions coming and going: recording, opening, saving, failing.
#include "core/base/installation.h"
#include "core/base/text_file.h"
#include "core/timeline/timeline_tree.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"
#include "ui/dialogs/new_session_dialog.h"
#include "ui/document/file_writing.h"
#include "ui/panels/console_view.h"

#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QListWidget>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QTextBrowser>
#include <sys/resource.h>

#include <QCheckBox>
#include <csignal>

namespace wg::test {
namespace {

using ui::qs;

std::string textsOf(const QWidget& parent) {
    std::string texts;
    for (const QLabel* label : parent.findChildren<QLabel*>()) {
        texts += label->isVisible() ? label->text().toStdString() + '\n' : "";
    }
    return texts;
}

class Sessions : public Window {};

class Recording : public Sessions {
protected:
    void SetUp() override {
        if (!fs::exists(installation::collector())) {
            GTEST_SKIP() << "this build has no collector";
        }
    }

    void start(const QString& executable, const QString& arguments) {
        openDialog(Qt::Key_N);
        type(executable);
        tap(Qt::Key_A, Qt::AltModifier);
        type(arguments);
        tap(Qt::Key_Return);
        activate(*window);
    }
    [[nodiscard]] std::string console() const {
        return tab().isRecording() ? tab().findChild<ui::ConsoleView*>()->toPlainText().toStdString()
                                   : column(named<QTableView>("Console"), 1);
    }
    /// Null until the first events have come.
    [[nodiscard]] ui::TimelineView* liveView() const {
        const QList<ui::TimelineView*> views = tab().findChildren<ui::TimelineView*>();
        const auto found = std::ranges::find_if(views, &QWidget::isVisible);
        return found == views.end() ? nullptr : *found;
    }
    void awaitMoreEvents() const {
        const auto events = [this] {
            return liveView() == nullptr ? 0 : liveView()->scene().document().session().index.events;
        };
        ASSERT_TRUE(QTest::qWaitFor([&, before = events()] { return events() > before; }, kPatienceMs));
    }
    void awaitMoreTicks(std::ptrdiff_t ticks) const {
        const auto lines = [this] { return std::ranges::count(console(), '\n'); };
        ASSERT_TRUE(QTest::qWaitFor([&, before = lines()] { return lines() > before + ticks; }, kPatienceMs));
    }
};

TEST_F(Recording, NewSessionOffersPyTorchForPythonOnly) {
    const auto& dialog = dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_N));
    const QList<QCheckBox*> boxes = dialog.findChildren<QCheckBox*>();
    QCheckBox* pyTorch = *std::ranges::find(boxes, QString("PyTorch operators"), &QCheckBox::text);
    type("torch");
    EXPECT_FALSE(pyTorch->isEnabled());
    type("run");
    pyTorch->click();
    EXPECT_TRUE(dialog.settings().tracePyTorch);
}

TEST_F(Recording, NewSessionRunSelectZoomSaveReopen) {
    start(qs(testPart("nvtx-program")), "all 3");
    ui::settle();
    ASSERT_NE(tab().document(), nullptr) << tab().failure().toStdString();
    EXPECT_EQ(console(), "to stdout;to stderr");
    EXPECT_THAT(textsOf(tab()), HasSubstr("exited with status 3"));

    const std::int64_t startNs =
        std::stoll(query(tab().file(), "SELECT max(start_ns) FROM ranges WHERE name = 'step'"));
    click(pointAt(RowKind::Ranges, startNs + 10'000'000, 1));
    const std::string step = fmt::format("step@{}", startNs);
    EXPECT_EQ(selected(), step);
    EXPECT_THAT(named<QTextBrowser>("Properties").toPlainText().toStdString(), HasSubstr(formatSeconds(startNs)));

    press(Qt::Key_F);
    const double lengthNs = static_cast<double>(document().selection()->event.span.durationNs());
    EXPECT_NEAR(static_cast<double>(scene().viewport().span().durationNs()), lengthNs, lengthNs / 10);

    chooseFile(Qt::Key_S, "kept");
    EXPECT_EQ(window->windowTitle(), "kept.wgdb");
    fs::remove_all(qEnvironmentVariable("XDG_DATA_HOME").toStdString());
    restart();
    auto& recent = named<QListWidget>("Recent sessions", &*window);
    ASSERT_EQ(recent.count(), 1);
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualItemRect(recent.item(0)).center());
    ui::settle();
    click(pointAt(RowKind::Ranges, startNs + 10'000'000, 1));
    EXPECT_EQ(selected(), step);

    // A command from a file is shown first, not run.
    const auto& again = dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_R));
    EXPECT_THAT(again.settings().arguments, testing::ElementsAre("all", "3"));
    EXPECT_EQ(window->sessions().size(), 1);
}

TEST_F(Recording, OutputStreamsStopKeepsAndRunAgainRepeats) {
    start(qs(testPart("nvtx-program")), "wait");
    for (const int tabs : {1, 2}) {
        ASSERT_TRUE(QTest::qWaitFor([this] { return console().ends_with("waiting\n"); }, kPatienceMs));
        EXPECT_TRUE(tab().isRecording());
        EXPECT_EQ(window->sessions().size(), tabs);
        press(Qt::Key_Period, Qt::ControlModifier);
        EXPECT_EQ(document().summary().totals.ranges, 1);
        EXPECT_THAT(textsOf(tab()), HasSubstr("stopped before it finished"));
        if (tabs == 1) {
            tap(Qt::Key_R, Qt::ControlModifier);
        }
    }
    press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_EQ(window->currentComparison()->title(), "nvtx-program-1 → nvtx-program-2");
    EXPECT_NE(window->currentComparison()->view(), nullptr);
}

TEST_F(Recording, RunAgainHasTheSecretsOfThisWindowAndAsksForAnyOthers) {
    const QString script = R"(-c 'test "${0#*=}" = $(cat expected)' --api-key=)";
    writeFile("expected", "madeUpOne");
    start("sh", script + "madeUpOne");
    ui::settle();
    const fs::path first = tab().file();
    press(Qt::Key_R, Qt::ControlModifier);
    EXPECT_EQ(document().catalog().info.exitStatus, 0);
    restart();
    open(first);
    auto* dialog = &dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_R));
    EXPECT_EQ(dialog->settings().arguments.back(), "--api-key=madeUpOne");
    dialog->reject();
    QSettings().sync();
    for (const fs::path& file : {first, fs::path(QSettings().fileName().toStdString())}) {
        EXPECT_THAT(readFile(file), testing::AllOf(HasSubstr("REDACTED"), testing::Not(HasSubstr("madeUp"))));
    }

    warpglass({"record", "-o", "other.wgdb", "--env", "HF_TOKEN=madeUpTwo", "--", "true", "--password", "madeUpThree"});
    qputenv("HF_TOKEN", "inherited");
    activate(*window);
    open("other.wgdb");
    dialog = &dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_R));
    qunsetenv("HF_TOKEN");
    EXPECT_THAT(dialog->settings().environment, testing::IsEmpty());
    EXPECT_THAT(textsOf(*dialog), HasSubstr("Type the real value into '--password REDACTED'"));
    press(Qt::Key_Return);
    ASSERT_EQ(QApplication::activeModalWidget(), dialog);
    tap(Qt::Key_A, Qt::AltModifier);
    type("--password typedAgain");
    press(Qt::Key_Return);
    EXPECT_THAT(tab().ownRun()->arguments, testing::ElementsAre("--password", "typedAgain"));
}

TEST_F(Recording, SaysWhichChildItWaitsForAndStopEndsThatToo) {
    start(qs(testPart("job-program")), "daemon 60000");
    ASSERT_TRUE(QTest::qWaitFor(
        [this] { return textsOf(tab()).find("Waiting for job-program daemon") != std::string::npos; }, kPatienceMs));
    press(Qt::Key_Period, Qt::ControlModifier);
    EXPECT_GT(document().summary().totals.ranges, 0);
    EXPECT_FALSE(fs::exists("/proc/" + ofTracedProcesses(tab().file(), "pid")));
}

TEST_F(Recording, AJobShowsItsRanksInOrderUnderTheCommandThatStartedThem) {
    const Outcome outcome = warpglass({"record", "-o", "job.wgdb", "--", "sh", "-c",
                                       R"(for r in 10 2 0; do RANK=$r "$0" ranges 1; done)", testPart("job-program")});
    EXPECT_THAT(outcome.err, testing::ContainsRegex("rank 0.*rank 2.*rank 10"));
    open("job.wgdb");
    const Catalog& catalog = document().catalog();
    std::vector<MaybeInt> ranks;
    for (const TreeNode& node : buildTimelineTree(document().session(), false)) {
        if (node.kind == NodeKind::Process && ranks.size() < 3) {
            ranks.push_back(catalog.process(catalog.track(node.track).process).rank);
        }
    }
    EXPECT_THAT(ranks, testing::ElementsAre(0, 2, 10));
    EXPECT_THAT(named<QTextBrowser>("Properties").toPlainText().toStdString(), HasSubstr("for r in 10 2 0"));
}

TEST_F(Recording, ARunWithCountersMergedInCanBeThePreviousRun) {
    ASSERT_EQ(warpglass({"record", "-o", "a.wgdb", "--", testPart("nvtx-program"), "fork"}).status, 0);
    writeFile("counters.csv", ncuDetails());
    window->openTogether({"a.wgdb", "counters.csv"});
    ui::settle();
    openDialog(Qt::Key_R);
    press(Qt::Key_Return);
    activate(*window);
    press(Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
    ASSERT_NE(window->currentComparison(), nullptr);
    EXPECT_NE(window->currentComparison()->view(), nullptr);
}

TEST_F(Recording, StopReachesAWorkerThatOutlivesItsWrapper) {
    const fs::path beat = fs::absolute("beat");
    start("/bin/sh", R"(-c '(trap "" TERM; echo started; while :; do : >"$0"; sleep 0.05; done) & wait' )" + qs(beat));
    ASSERT_TRUE(QTest::qWaitFor([this] { return console().ends_with("started\n"); }, kPatienceMs));
    press(Qt::Key_Period, Qt::ControlModifier);

    ASSERT_TRUE(fs::remove(beat));
    QTest::qWait(300);
    EXPECT_FALSE(fs::exists(beat));
}

TEST_F(Recording, TheTimelineAndSummaryGrowAndFollowUntilTheUserZooms) {
    start(qs(testPart("nvtx-program")), "tick 100000");
    awaitMoreEvents();
    awaitMoreEvents();
    const auto inView = [this] { return liveView()->scene().viewport().span(); };
    const auto wallNs = [this] { return liveView()->scene().document().session().index.wallNs; };
    EXPECT_GE(inView().endNs, wallNs());
    EXPECT_THAT(column(named<QTableView>("Summary so far"), 0), HasSubstr("tenth"));
    auto& follow = named<QCheckBox>("Follow");
    EXPECT_TRUE(follow.isChecked());

    liveView()->setFocus();
    liveView()->scene().editRows([](ui::RowLayout& rows) { rows.togglePin(rows.nodeOf(RowId{})); });
    tap(Qt::Key_W);
    tap(Qt::Key_W);
    const TimeSpan zoomed = inView();
    EXPECT_FALSE(follow.isChecked());
    awaitMoreEvents();
    EXPECT_NEAR(static_cast<double>(inView().endNs), static_cast<double>(zoomed.endNs),
                static_cast<double>(zoomed.durationNs()) / 100);
    EXPECT_TRUE(liveView()->scene().rows().isPinned(liveView()->scene().rows().nodeOf(RowId{})));
    tap(Qt::Key_L, Qt::ControlModifier);
    awaitMoreEvents();
    EXPECT_GE(inView().endNs, wallNs());
    EXPECT_TRUE(tab().isRecording());
}

TEST_F(Recording, APauseLeavesAMarkedGapAndConsoleLinesLeadToTheirMoments) {
    start(qs(testPart("nvtx-program")), "tick 100000");
    for (int turn = 0; turn < 2; ++turn) {
        awaitMoreTicks(30);
        tap(Qt::Key_P, Qt::ControlModifier);
    }
    awaitMoreTicks(30);
    writeFile("enough", "");
    ui::settle();
    EXPECT_EQ(query(tab().file(), "SELECT o.name, sum(r.start_ns BETWEEN o.start_ns + 1e6 AND o.end_ns), "
                                  "max(r.start_ns) > o.end_ns, max(r.name + 1) - count(*) > 10 FROM overheads o, "
                                  "ranges r WHERE r.name != 'tenth'"),
              "Recording paused|0|1|1");

    press(Qt::Key_4, Qt::ControlModifier);
    clickCell(named<QTableView>("Console"), 2, 1);
    EXPECT_EQ(std::to_string(document().range()->startNs),
              query(tab().file(), "SELECT time_ns FROM console WHERE text = 'tick 2'"));
    // Not at the end, where a buffered stdout would have put it.
    EXPECT_EQ(query(tab().file(),
                    "SELECT c.time_ns BETWEEN r.end_ns AND o.start_ns FROM console c, ranges r, overheads o "
                    "WHERE c.text = 'tick 2' AND r.name = '2'"),
              "1");
}

TEST_F(Recording, TheConsoleShowsWhatATerminalWould) {
    start("printf", R"('\033[31m<b>red</b>\033[0m\r\n10%%\r100%%\nend')");
    ui::settle();
    EXPECT_EQ(console(), "<b>red</b>;100%;end");
}

TEST_F(Recording, TheFormOffersEachGpuAndItsQuickChecks) {
    fs::create_directory("driver");
    fs::create_symlink(testPart("libstand-in-driver.so"), "driver/libcuda.so.1");
    const QByteArray libraryPath = qgetenv("LD_LIBRARY_PATH");
    qputenv("LD_LIBRARY_PATH", fs::absolute("driver").c_str());
    auto& dialog = dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_N));
    qputenv("LD_LIBRARY_PATH", libraryPath);
    EXPECT_NE(named<QLabel>("Quick checks", &dialog).text(), "Checking…");
    auto& gpus = named<QComboBox>("GPU", &dialog);
    QTest::keyClick(&gpus, Qt::Key_End);
    EXPECT_EQ(gpus.currentText(), "1: Stand-in P4");
    EXPECT_THAT(dialog.settings().environment,
                testing::ElementsAre("CUDA_VISIBLE_DEVICES=GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"));
    QTest::keyClick(&gpus, Qt::Key_Home);
    EXPECT_THAT(dialog.settings().environment, testing::IsEmpty());
}

TEST_F(Recording, TheFormChecksAsYouTypeAndRemembers) {
    QWidget& dialog = openDialog(Qt::Key_N);
    type("./absent");
    EXPECT_THAT(textsOf(dialog), HasSubstr("'./absent' does not exist"));
    press(Qt::Key_Return);
    EXPECT_TRUE(window->sessions().isEmpty());
    press(Qt::Key_A, Qt::ControlModifier);
    type("true");
    press(Qt::Key_A, Qt::AltModifier);
    type("'a b");
    EXPECT_THAT(textsOf(dialog), HasSubstr("quote"));
    type("'");
    press(Qt::Key_Return);
    EXPECT_EQ(window->sessions().size(), 1);

    restart();
    const RunSettings remembered = dynamic_cast<ui::NewSessionDialog&>(openDialog(Qt::Key_N)).settings();
    EXPECT_EQ(remembered, (RunSettings{"true", {"a b"}}));
}

TEST_F(Sessions, DroppedAndChosenFilesEachGetOneTab) {
    writeNvprofFile("a&b.nvvp");
    writeNvprofFile("c.nvvp");
    fs::copy_file(sourceFolder() / "tests/data/format-3.wgdb", "demo.wgdb");
    QMimeData data;
    data.setUrls(
        {QUrl::fromLocalFile(qs(fs::absolute("a&b.nvvp"))), QUrl::fromLocalFile(qs(fs::absolute("demo.wgdb")))});
    QDragEnterEvent enter({200, 200}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop({200, 200}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&*window, &enter);
    QApplication::sendEvent(&*window, &drop);
    ui::settle();
    EXPECT_EQ(window->windowTitle(), "demo.wgdb (simulated)");
    chooseFile(Qt::Key_O, "c.nvvp");
    chooseFile(Qt::Key_O, "a&b.nvvp");
    EXPECT_EQ(window->windowTitle(), "a&b.nvvp");
    EXPECT_EQ(window->sessions().size(), 3);
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_EQ(window->sessions().size(), 2);
}

TEST_F(Sessions, ABadFileSaysWhy) {
    writeNvprofFile("good");
    writeFile("cut", readFile("good").substr(0, 9000));
    open("cut");
    EXPECT_THAT(textsOf(tab()), HasSubstr("is truncated"));
    press(Qt::Key_Space);
    EXPECT_TRUE(window->sessions().isEmpty());
}

TEST_F(Sessions, ASaveThatFailsSaysWhyAndKeepsTheSession) {
    writeNvprofFile("a");
    open("a");
    // As on a full disk.
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{16384, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    chooseFile(Qt::Key_S, "kept");
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_THAT(listing(), testing::ElementsAre("a"));
    const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    ASSERT_NE(box, nullptr);
    EXPECT_THAT(box->text().toStdString(), testing::ContainsRegex("Cannot write '.*/kept.wgdb'"));
    EXPECT_EQ(tab().file().filename(), "a");
}

TEST_F(Sessions, CancellingAnImportLeavesNothingBehind) {
    writeNvprofFile("big",
                    "WITH RECURSIVE n(i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) "
                    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT i * 1000, i * 1000 + 5, 211, 42, 5, i, 0 FROM n");
    window->open("big");
    QTest::mouseClick(tab().findChild<QPushButton*>(), Qt::LeftButton);
    ui::settle();
    EXPECT_TRUE(window->sessions().isEmpty());
    std::error_code noCache;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(std::getenv("XDG_CACHE_HOME"), noCache)) {
        EXPECT_FALSE(entry.path().extension() == ".wgdb" || entry.path().filename() == "staged") << entry.path();
    }
}

TEST_F(Sessions, CancellingAnExportLeavesTheOlderFile) {
    writeNvprofFile("a");
    open("a");
    writeFile("out.csv", "older");
    ui::writeWithProgress(tab(), document(), [](SessionReader&, const Progress& progress) {
        writeTextFile("out.csv", true, [&](std::ostream& out) {
            for (out << "newer" << std::flush;;) {
                progress(Stage::Copying, 0.5);
            }
        });
    });
    ASSERT_TRUE(QTest::qWaitFor([] { return QApplication::activeModalWidget() != nullptr; }, kPatienceMs));
    QApplication::activeModalWidget()->findChild<QPushButton*>()->click();
    ui::settle();
    EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
    EXPECT_THAT(listing(), testing::ElementsAre("a", "out.csv"));
    EXPECT_EQ(readFile("out.csv"), "older");
}

TEST(Screenshot, NeedsNoDisplayAndFailsOnABadFile) {
    const std::vector<std::string> noDisplay{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="};
    const auto shoot = [&](const std::string& file, const std::string& theme) {
        return runProgram(
            {installation::window(), file, "--screenshot", theme + ".png", "--theme", theme, "--size", "1200x800"},
            noDisplay);
    };
    EXPECT_EQ(shoot("absent", "light").status, 2);
    EXPECT_THAT(listing(), testing::IsEmpty());
    EXPECT_EQ(shoot(installation::demoSession(), "light").status, 0);
    EXPECT_EQ(shoot(installation::demoSession(), "dark").status, 0);
    EXPECT_EQ(QImage("light.png").size(), QSize(1200, 800));
    EXPECT_GT(QImage("light.png").pixelColor(600, 5).lightness(),
              QImage("dark.png").pixelColor(600, 5).lightness() + 100);
}

} // namespace
} // namespace wg::test
