#pragma once

#include "ui/document/document.h"

#include <QStackedWidget>

namespace wg::ui {

/// What the program printed, as the session keeps it. A line leads to its moment on the timeline.
class ConsolePanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit ConsolePanel(Document& document);

Q_SIGNALS:
    void runRequested();
    /// Once, if the session has any output.
    void found();

private:
    ReaderQueue m_reader;
};

} // namespace wg::ui
