#pragma once

#include "core/model/event.h"

#include <QObject>

class QAction;
class QMenu;

namespace wg::ui {

class MainWindow;

/// Exporting the session in front, whole or only its selected range.
class ExportActions : public QObject {
    Q_OBJECT

public:
    ExportActions(MainWindow& window, QMenu& menu);

    void refresh();

private:
    void ask(std::optional<TimeSpan> range);

    MainWindow& m_window;
    QAction* m_whole;
    QAction* m_range;
};

} // namespace wg::ui
