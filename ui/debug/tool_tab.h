#pragma once

#include <QWidget>

class QMenu;

namespace wg::ui {

/// A tab in which one of NVIDIA's tools runs a program. Closing it ends both.
class ToolTab : public QWidget {
    Q_OBJECT

public:
    [[nodiscard]] virtual QString title() const = 0;
    /// For the menu bar while it is in front, or null.
    [[nodiscard]] virtual QMenu* menu() const { return nullptr; }
};

} // namespace wg::ui
