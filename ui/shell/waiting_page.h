#pragma once

#include "ui/common/job_queue.h"

#include <QFrame>
#include <QTimer>

#include <memory>

class QLabel;
class QProgressBar;
class QPushButton;

namespace wg::ui {

/// Stands in a tab while its session is loaded, or after that has failed.
class WaitingPage : public QFrame {
    Q_OBJECT

public:
    explicit WaitingPage(const QString& title);

    /// `describe` gives the text until the job reports a stage.
    void follow(std::shared_ptr<const JobStatus> status, std::function<QString()> describe, const QString& buttonText);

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
