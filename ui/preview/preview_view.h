#pragma once

#include "core/storage/preview/import_preview.h"
#include "core/timeline/viewport.h"
#include "ui/common/job_queue.h"
#include "ui/preview/preview_lines.h"

#include <QAbstractScrollArea>

namespace wg::ui {

/// The timeline of an import that is under way. It shows all that has been read, until the user zooms in.
class PreviewView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit PreviewView(std::shared_ptr<const ImportPreview> preview);

    /// Fetches a new picture, off the window's thread.
    void refresh();
    [[nodiscard]] const PreviewPicture& picture() const { return m_picture; }
    /// What the user has zoomed in on, in the time of all that has been read by now.
    [[nodiscard]] std::optional<TimeSpan> chosenSpan() const;

Q_SIGNALS:
    void pictureChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void addKeys();
    [[nodiscard]] QRect plot() const;
    void zoom(double factor, double aboutX);
    void pan(double distancePx);
    void onMoved();
    void adopt(PreviewPicture picture);
    void fitScrollBar();
    [[nodiscard]] QString tooltipAt(QPoint point) const;

    std::shared_ptr<const ImportPreview> m_preview;
    int m_lineHeightPx;
    PreviewPicture m_picture;
    std::vector<PreviewLine> m_lines;
    /// In the picture's time, and logical pixels.
    Viewport m_viewport{0, 1000};
    bool m_showsAll = true;
    std::optional<QPoint> m_pointer;
    bool m_isFetching = false;
    /// Whether another picture was asked for meanwhile.
    bool m_isOutdated = false;
    JobQueue m_jobs;
};

} // namespace wg::ui
