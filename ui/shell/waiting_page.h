#pragma once

#include "core/model/progress.h"

#include <QFrame>
#include <QTimer>

#include <atomic>
#include <memory>
#include <stop_token>

class QLabel;
class QProgressBar;
class QPushButton;

namespace wg::ui {

/// Where a job leaves word of how far it is, for the GUI thread to read when it likes.
struct JobStatus {
    /// Empty until the first report.
    std::atomic<std::optional<Stage>> stage;
    std::atomic<double> share = 0;
    std::atomic<std::int64_t> events = 0;

    /// It throws `Cancelled` once `stop` is requested.
    Progress reporter(const std::stop_token& stop);
};

/// Stands in a tab while its session is loaded or recorded, or after that has failed.
class WaitingPage : public QFrame {
    Q_OBJECT

public:
    explicit WaitingPage(const QString& title);

    /// `describe` gives the text until the job reports a stage.
    void follow(std::shared_ptr<const JobStatus> status, std::function<QString()> describe, const QString& buttonText);
    /// Shows the program's output below.
    void addConsole(QWidget* console);
    void fail(const QString& message);

Q_SIGNALS:
    void stopRequested();
    void closeRequested();

private:
    QLabel* m_text;
    QProgressBar* m_bar;
    QPushButton* m_button;
    QTimer m_timer;
};

} // namespace wg::ui
