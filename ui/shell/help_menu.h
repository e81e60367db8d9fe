#pragma once

#include <QMenu>

class QMainWindow;

namespace wg::ui {

class HelpMenu : public QMenu {
    Q_OBJECT

public:
    explicit HelpMenu(QMainWindow& window);

private:
    void showKeys();
    void showMetrics();
    void showAbout();

    QMainWindow& m_window;
};

} // namespace wg::ui
