#include "tests/bench/opening.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/preview/preview_view.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QElapsedTimer>

namespace wg::bench {

void timeOpening(const std::filesystem::path& file) {
    QElapsedTimer clock;
    clock.start();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    int argc = 0;
    const QApplication application(argc, nullptr);
    const ui::Theme theme;
    ui::MainWindow window;
    window.resize(1600, 1000);
    window.show();
    window.open(ui::qs(file));
    const ui::SessionTab& tab = *window.currentSession();
    const auto secondsUntil = [&](const std::function<bool(const PreviewStatus&)>& isEnough) {
        const auto isReached = [&] {
            const auto* view = tab.document() == nullptr ? tab.findChild<ui::PreviewView*>() : nullptr;
            return view == nullptr || isEnough(view->picture().status);
        };
        while (!isReached()) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        if (!tab.failure().isEmpty()) {
            throw Error("{}", tab.failure().toStdString());
        }
        window.repaint();
        return static_cast<double>(clock.nsecsElapsed()) / 1e9;
    };
    const double firstS = secondsUntil([](const PreviewStatus& status) { return status.events > 0; });
    const double wholeS = secondsUntil([](const PreviewStatus& status) { return status.isWhole; });
    const double sessionS = secondsUntil([](const PreviewStatus& /*status*/) { return false; });
    fmt::print(R"({{"first": {}, "whole": {}, "session": {}}})", firstS, wholeS, sessionS);
}

} // namespace wg::bench
