#include "ui/shell/help_menu.h"

#include "ui/common/theme.h"
#include "ui/dialogs/doctor_dialog.h"
#include "ui/dialogs/key_sheet.h"
#include "ui/dialogs/metric_picker.h"

#include <QBoxLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>

namespace wg::ui {

HelpMenu::HelpMenu(QMainWindow& window) : QMenu(tr("&Help"), &window), m_window(window) {
    addAction(ui::icon("help"), tr("&Keys and Mouse"), this, &HelpMenu::showKeys)
        ->setShortcuts({Qt::Key_Question, Qt::Key_F1});
    addAction(tr("&Metrics"), this, &HelpMenu::showMetrics);
    addAction(tr("&Doctor…"), this, [this] { (new DoctorDialog({}, &m_window))->open(); });
    addAction(tr("&About Warpglass"), this, &HelpMenu::showAbout);
}

void HelpMenu::showKeys() {
    std::vector<QMenu*> menus;
    for (const QAction* title : m_window.menuBar()->actions()) {
        menus.push_back(title->menu());
    }
    std::erase(menus, this);
    // File and Run go last, after the menus of the tab in front.
    std::rotate(menus.begin(), menus.begin() + 2, menus.end());
    auto* sheet = new KeySheet(menus, &m_window);
    sheet->setAttribute(Qt::WA_DeleteOnClose);
    sheet->open();
}

void HelpMenu::showMetrics() {
    auto* dialog = new QDialog(&m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Metrics"));
    (new QVBoxLayout(dialog))->addWidget(new MetricPicker(MetricPicker::Purpose::Browse));
    dialog->resize(m_window.size() * 0.7);
    dialog->show();
}

void HelpMenu::showAbout() {
    QMessageBox::about(
        &m_window, tr("About Warpglass"),
        tr("Warpglass %1, a visual profiler for CUDA.\n\nIts source is under the MIT licence. This program "
           "uses Qt and QCustomPlot, and so is under the GNU GPL, version 3.")
            .arg(WARPGLASS_VERSION));
}

} // namespace wg::ui
