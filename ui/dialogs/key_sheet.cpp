#include "ui/dialogs/key_sheet.h"

#include "ui/common/fact_sheet.h"

#include <QBoxLayout>
#include <QMenu>

namespace wg::ui {

KeySheet::KeySheet(const std::vector<QMenu*>& menus, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("Keys and Mouse"));
    resize(fontMetrics().horizontalAdvance('0') * 130, fontMetrics().height() * 38);
    auto* left = new FactSheet;
    auto* right = new FactSheet;
    left->setAccessibleName(tr("Mouse and keys"));
    right->setAccessibleName(tr("More keys"));
    left->addSection(tr("Mouse"));
    left->addFact(tr("Click"), tr("Select an event"));
    left->addFact(tr("Double-click"), tr("Zoom to an event"));
    left->addFact(tr("Drag"), tr("Select and measure a range"));
    left->addFact(tr("Ctrl+wheel, pinch"), tr("Zoom about the pointer"));
    left->addFact(tr("Wheel"), tr("Scroll the rows"));
    left->addFact(tr("Shift+drag, right drag, Shift+wheel"), tr("Pan"));
    for (std::size_t number = 0; const QMenu* menu : menus) {
        FactSheet* sheet = ++number <= menus.size() / 2 ? left : right;
        sheet->addSection(menu->menuAction()->iconText());
        for (const QAction* action : menu->actions()) {
            QStringList keys;
            for (const QKeySequence& key : action->shortcuts()) {
                keys << key.toString(QKeySequence::NativeText);
            }
            if (!keys.isEmpty()) {
                sheet->addFact(keys.join(tr(" or ")), action->iconText());
            }
        }
    }
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (FactSheet* sheet : {left, right}) {
        sheet->finish();
        layout->addWidget(sheet);
    }
}

} // namespace wg::ui
