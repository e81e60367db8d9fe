#include "core/base/installation.h"
#include "tests/support/sample_sessions.h"
#include "tests/support/sample_traces.h"
#include "tests/ui/window_fixture.h"
#include "ui/preview/preview_page.h"

#include <QLabel>
#include <QPushButton>

namespace wg::test {
namespace {

/// The sample's seven events, and then kernels of 600 ns every microsecond.
void writeLongNvprofFile(const fs::path& path, int kernels) {
    writeNvprofFile(path, fmt::format("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {}) "
                                      "INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL SELECT 300000 + i * 1000, "
                                      "300600 + i * 1000, 0, 1, 7, 0, 1, 64, 1, 1, 256, 1, 1, 10 FROM n",
                                      kernels));
}

std::vector<std::string> cachedImports() {
    return listing(fs::path(std::getenv("XDG_CACHE_HOME")) / "warpglass/imports");
}

/// An import that stands still after its first file: the second needs an nsys that waits to be told what to do.
class FirstPicture : public Window {
protected:
    void SetUp() override {
        writeLongNvprofFile("a.nvprof", 110'000);
        writeFile("b.nsys-rep", "NVIDIA Tegra Profiler Report 1");
        writeNsysFile("exported");
        fs::create_directory("bin");
        writeFile("bin/nsys", fmt::format("#!/bin/sh\nhere='{}'\nuntil [ -e \"$here/next\" ]; do sleep 0.02; done\n"
                                          ". \"$here/next\"\n",
                                          fs::current_path().string()));
        fs::permissions("bin/nsys", fs::perms::owner_all);
        qputenv("PATH", QByteArray(fs::absolute("bin").c_str()) + ':' + m_path);
        window->openTogether({ui::qs(fs::absolute("a.nvprof")), ui::qs(fs::absolute("b.nsys-rep"))});
        ASSERT_TRUE(QTest::qWaitFor([this] { return picture().status.events == 110'007; }, kPatienceMs));
    }
    void TearDown() override { qputenv("PATH", m_path); }

    static void letNsys(const std::string& script) {
        writeFile("script", script);
        fs::rename("script", "next");
        ui::settle();
    }
    [[nodiscard]] ui::PreviewView& preview() const { return *tab().findChild<ui::PreviewView*>(); }
    [[nodiscard]] const PreviewPicture& picture() const { return preview().picture(); }

private:
    QByteArray m_path = qgetenv("PATH");
};

TEST_F(FirstPicture, SaysWhatIsMissingAndDoesNotShowItAsIdle) {
    EXPECT_TRUE(preview().isVisible());
    EXPECT_THAT(named<QLabel>("What has been read").text().toStdString(), HasSubstr("Still reading: 110,007 events"));
    EXPECT_THAT(named<QLabel>("What is still loading").text().toStdString(), HasSubstr("Hatched is not idle"));
    // The first row is that of the range, which ends early.
    const QImage image = preview().viewport()->grab().toImage();
    const int lineHeightPx = QFontMetrics(ui::timelineFont()).height() + 9;
    int hatchedPx = 0;
    for (int x = 600; x < 1400; ++x) {
        hatchedPx += image.pixelColor(x, 4 * lineHeightPx) != ui::Theme::colours().base ? 1 : 0;
    }
    EXPECT_GT(hatchedPx, 80);
}

TEST_F(FirstPicture, ZoomsToSingleEventsAndHandsTheViewToTheSession) {
    for (int step = 0; step < 22; ++step) {
        tap(Qt::Key_W);
    }
    const TimeSpan zoomed = *preview().chosenSpan();
    tap(Qt::Key_D);
    const TimeSpan chosen = *preview().chosenSpan();
    EXPECT_GT(chosen.startNs, zoomed.startNs);
    ASSERT_TRUE(QTest::qWaitFor([&] { return picture().span.startNs > zoomed.startNs; }, kPatienceMs));
    const PreviewRow& stream = picture().rows.back();
    ASSERT_TRUE(stream.areCellsEvents);
    EXPECT_NEAR(static_cast<double>(stream.cells.size()), static_cast<double>(chosen.durationNs()) / 1000, 2);
    EXPECT_EQ(stream.cells.front().span.durationNs(), 600);

    letNsys("cp \"$here/exported\" \"$5\"");
    EXPECT_EQ(tab().findChild<ui::PreviewPage*>(), nullptr);
    EXPECT_TRUE(view().hasFocus());
    const Viewport& viewport = scene().viewport();
    EXPECT_LE(std::abs(viewport.nsAt(Viewport::kMarginPx) - chosen.startNs), 3 * viewport.nsPerPx());
    EXPECT_LE(std::abs(viewport.nsAt(viewport.widthPx() - Viewport::kMarginPx) - chosen.endNs), 3 * viewport.nsPerPx());
}

TEST_F(FirstPicture, HandsOverNoZoomThatTheUserDidNotMake) {
    window->resize(1366, 768);
    QTest::mousePress(preview().viewport(), Qt::LeftButton, {}, {600, 200});
    QTest::mouseMove(preview().viewport(), {640, 120});
    QTest::mouseRelease(preview().viewport(), Qt::LeftButton, {}, {640, 120});
    for (const Qt::Key key : {Qt::Key_S, Qt::Key_D, Qt::Key_W, Qt::Key_0}) {
        tap(key);
    }
    letNsys("cp \"$here/exported\" \"$5\"");
    EXPECT_FALSE(scene().isMoved());
}

TEST_F(FirstPicture, GivesWayToAnError) {
    letNsys("echo Too new; exit 1");
    EXPECT_THAT(tab().failure().toStdString(), HasSubstr("Too new"));
    EXPECT_NE(qobject_cast<ui::WaitingPage*>(tab().currentWidget()), nullptr);
    EXPECT_THAT(cachedImports(), testing::IsEmpty());
}

TEST_F(FirstPicture, CanBeCancelledAndLeavesNothing) {
    QTest::mouseClick(tab().currentWidget()->findChild<QPushButton*>(), Qt::LeftButton);
    ui::settle();
    EXPECT_TRUE(window->sessions().isEmpty());
    EXPECT_THAT(cachedImports(), testing::IsEmpty());
}

TEST(Screenshot, OfALargeImportIsItsFirstWholePictureUnlessItWaits) {
    const auto shoot = [](const std::string& file, const std::vector<std::string>& more = {}) {
        std::vector<std::string> words{installation::window(), file, "--screenshot", "out.png"};
        words.insert(words.end(), more.begin(), more.end());
        EXPECT_EQ(runProgram(words).status, 0);
        return readFile("out.png");
    };
    const auto cachedSessions = [] {
        return std::ranges::count_if(cachedImports(), [](const std::string& name) { return name.ends_with(".wgdb"); });
    };
    writeLongNvprofFile("large.nvprof", 500'000);
    const std::string first = shoot("large.nvprof");
    EXPECT_THAT(cachedImports(), testing::IsEmpty());
    EXPECT_TRUE(shoot("large.nvprof") == first);
    const std::string imported = shoot("large.nvprof", {"--wait", "--no-findings"});
    EXPECT_FALSE(imported == first);
    EXPECT_EQ(cachedSessions(), 1);
    EXPECT_FALSE(shoot("large.nvprof") == first);
    EXPECT_FALSE(shoot("large.nvprof", {"--wait"}) == imported);

    writeLongNvprofFile("small.nvprof", 110'000);
    shoot("small.nvprof");
    EXPECT_EQ(cachedSessions(), 2);
}

} // namespace
} // namespace wg::test
