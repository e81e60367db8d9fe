#include "tests/bench/frames.h"

#include "tests/bench/stopwatch.h"
#include "ui/common/theme.h"
#include "ui/shell/settle.h"
#include "ui/timeline/timeline_view.h"

#include <QApplication>

#include <random>

namespace wg::bench {
namespace {

constexpr int kDives = 6;
constexpr int kPanFrames = 25;
constexpr double kZoomPerFrame = 1.4;
/// Deep enough for every bar to be wide and labelled.
constexpr double kDeepestNsPerPx = 100;

/// The same gestures for every size: in to single events, along, part of the way out, along, and all the way out.
void browse(ui::TimelineScene& scene, const std::function<void()>& frame) {
    std::mt19937 random;
    for (int dive = 0; dive < kDives; ++dive) {
        const double x =
            std::uniform_real_distribution<double>(scene.plot().left() + 100, scene.plot().right() - 100)(random);
        int depth = 0;
        for (; scene.viewport().nsPerPx() > kDeepestNsPerPx; ++depth) {
            scene.zoom(kZoomPerFrame, x);
            frame();
        }
        for (int left = depth; left > 0; --left) {
            for (int step = 0; (left == depth || left == depth * (dive + 1) / (kDives + 1)) && step < kPanFrames;
                 ++step) {
                scene.pan(60);
                frame();
            }
            scene.zoom(1 / kZoomPerFrame, x);
            frame();
        }
    }
}

} // namespace

void timeFrames(const SessionPtr& session) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    int argc = 0;
    const QApplication application(argc, nullptr);
    const ui::Theme theme;
    ui::Document document(session);
    QFont font = QApplication::font();
    font.setPixelSize(11);
    ui::TimelineScene scene(document, font);
    ui::TimelineView view(scene);
    view.resize(1920, 1080);
    view.show();
    scene.editRows([](ui::RowLayout& rows) {
        for (std::size_t node = 0; node < rows.nodes().size(); ++node) {
            if (rows.nodes()[node].children > 0 && !rows.isExpanded(node)) {
                rows.setExpanded(node, true);
            }
        }
    });
    ui::settle();

    Stopwatch painted;
    Stopwatch complete;
    browse(scene, [&] {
        complete.time([&] {
            painted.time([&] { view.viewport()->repaint(); });
            while (ui::JobQueue::isAnyBusy()) {
                QApplication::processEvents();
                QApplication::processEvents();
            }
        });
    });
    std::uint32_t lanes = 0;
    for (const ui::PlacedRow& row : scene.rows().rowsInView()) {
        lanes += row.lanes;
    }
    fmt::print(R"({{"lanes": {}, "median": {}, "frame": {}, "complete": {}}})", lanes, painted.percentile(50),
               painted.percentile(99), complete.percentile(99));
}

} // namespace wg::bench
