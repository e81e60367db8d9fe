#pragma once

#include <QDialog>

class QMenu;

namespace wg::ui {

/// Lists the mouse's conventions and the keys of these menus.
class KeySheet : public QDialog {
    Q_OBJECT

public:
    KeySheet(const std::vector<QMenu*>& menus, QWidget* parent);
};

} // namespace wg::ui
