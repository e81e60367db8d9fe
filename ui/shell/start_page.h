#pragma once

#include <QFrame>

class QLabel;
class QListWidget;

namespace wg::ui {

/// What the window shows before any session is open.
class StartPage : public QFrame {
    Q_OBJECT

public:
    /// Each action becomes a large button, with its status tip as a second line.
    explicit StartPage(const QList<QAction*>& actions);

Q_SIGNALS:
    void openRequested(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QListWidget* m_recent;
    QLabel* m_noRecent;
};

} // namespace wg::ui
