#pragma once

#include "core/run/debug/tool.h"
#include "ui/common/text.h"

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

protected:
    static QStringList cautionsOf(const debug::Tool& tool) {
        QStringList lines;
        for (const Check& caution : tool.cautions()) {
            lines << oneLine(caution.finding + ". " + caution.fix);
        }
        return lines;
    }
};

} // namespace wg::ui
