#include "ui/source/source_window.h"

#include "core/run/debug/source_files.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"
#include "ui/source/source_view.h"

#include <QBoxLayout>
#include <QDialog>
#include <QFileInfo>

namespace wg::ui {

namespace {

void showSourceWindow(QWidget* parent, const SourceFrame& frame) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(oneLine(frame.file));
    auto* view = new SourceView(SourceView::Gutter::Narrow);
    view->setSource(qs(sourceTextOf(frame.file)), {}, frame.language);
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins({});
    layout->addWidget(view);
    dialog->resize(parent->window()->size() * 0.6);
    dialog->show();
    view->goToLine(static_cast<int>(frame.line));
}

} // namespace

void addStack(FactSheet& sheet, std::span<const SourceFrame> frames, bool isHere) {
    constexpr std::size_t kLongestFunctionBytes = 160;
    for (const SourceFrame& frame : frames) {
        std::function<void()> open;
        if (isHere && frame.line > 0 && QFileInfo(qs(installation::sourceFile(frame.file))).isFile()) {
            open = [&sheet, frame] { showSourceWindow(&sheet, frame); };
        }
        sheet.addFrame(oneLine(frame.function.substr(0, kLongestFunctionBytes)), oneLine(frame.place()), open);
    }
}

} // namespace wg::ui
