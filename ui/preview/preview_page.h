#pragma once

#include "ui/preview/preview_view.h"

#include <QTimer>

class QLabel;
class QProgressBar;

namespace wg::ui {

/// The first picture of a large file, under a notice of what is still loading.
class PreviewPage : public QWidget {
    Q_OBJECT

public:
    /// With fewer, the session is open before a picture would be of use.
    static constexpr std::int64_t kFewestEvents = 100'000;

    PreviewPage(std::shared_ptr<const ImportPreview> preview, std::shared_ptr<const JobStatus> job);

    [[nodiscard]] const PreviewView& view() const { return *m_view; }
    /// Shows what there is now, as the last picture.
    void freeze();

Q_SIGNALS:
    /// Once, when it has something to show.
    void pictureCame();
    void stopRequested();

private:
    void poll();
    void showStatus();

    std::shared_ptr<const ImportPreview> m_preview;
    std::shared_ptr<const JobStatus> m_job;
    QLabel* m_headline;
    QLabel* m_details;
    QProgressBar* m_bar;
    PreviewView* m_view;
    QTimer m_timer;
};

} // namespace wg::ui
