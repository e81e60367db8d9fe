#pragma once

#include "core/run/record/recorder.h"
#include "ui/common/job_queue.h"

#include <QElapsedTimer>
#include <QFrame>
#include <QTemporaryFile>

class QCheckBox;
class QLabel;
class QPushButton;

namespace wg::ui {

class LiveSummary;
class LiveTimeline;

/// Records a program, and meanwhile shows its timeline, totals and output.
class RecordingPage : public QFrame {
    Q_OBJECT

public:
    explicit RecordingPage(const RunSettings& run);
    /// Stops the program and waits until its session is saved.
    ~RecordingPage() override;

    void stop() { m_stop.request_stop(); }
    [[nodiscard]] bool isPaused() const { return *m_isPaused; }
    void setPaused(bool isPaused);
    [[nodiscard]] bool follows() const;
    void toggleFollowing();

Q_SIGNALS:
    void finished(const wg::SessionPtr& session);
    void failed(const QString& message);
    void closeRequested();

private:
    void begin(const RecordRequest& request);
    void refresh();
    void fail(const QString& message);

    QLabel* m_text;
    QCheckBox* m_follow;
    QPushButton* m_pause;
    QPushButton* m_stopButton;
    LiveTimeline* m_timeline;
    LiveSummary* m_summary;
    QTemporaryFile m_consoleFile;
    QElapsedTimer m_clock;
    std::int64_t m_events = 0;
    bool m_hasFailed = false;

    std::stop_source m_stop;
    std::shared_ptr<std::atomic<bool>> m_isPaused = std::make_shared<std::atomic<bool>>();
    JobStatus m_status;
    std::mutex m_pictureMutex;
    /// Only the newest waits, however busy the window is.
    std::optional<LivePicture> m_picture;
    std::string m_awaitedChildren;
    /// Last, so that its job ends before what it uses.
    JobQueue m_jobs;
};

} // namespace wg::ui
