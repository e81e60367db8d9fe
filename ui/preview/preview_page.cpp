#include "ui/preview/preview_page.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace wg::ui {
namespace {

/// Each picture takes some of the import's processor.
constexpr int kPreviewPeriodMs = 200;
constexpr int kPreviewBarSteps = 1000;

} // namespace

PreviewPage::PreviewPage(std::shared_ptr<const ImportPreview> preview, std::shared_ptr<const JobStatus> job)
    : m_preview(std::move(preview)), m_job(std::move(job)), m_headline(headingLabel({}, 1)), m_details(plainLabel()),
      m_bar(new QProgressBar), m_view(new PreviewView(m_preview)) {
    m_headline->setAccessibleName(tr("What has been read"));
    m_details->setAccessibleName(tr("What is still loading"));
    for (QLabel* label : {m_headline, m_details}) {
        label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    m_details->setWordWrap(true);
    m_bar->setAccessibleName(tr("Progress"));
    m_bar->setTextVisible(false);
    m_bar->setRange(0, kPreviewBarSteps);
    m_bar->setFixedWidth(fontMetrics().horizontalAdvance('0') * 24);
    auto* cancel = new QPushButton(tr("Cancel"));
    auto* texts = new QVBoxLayout;
    texts->setSpacing(2);
    texts->addWidget(m_headline);
    texts->addWidget(m_details);
    auto* notice = new QFrame;
    notice->setProperty("role", "notice");
    auto* line = new QHBoxLayout(notice);
    line->setSpacing(12);
    line->addLayout(texts, 1);
    line->addWidget(m_bar);
    line->addWidget(cancel);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(notice);
    layout->addWidget(m_view, 1);
    setFocusProxy(m_view);

    connect(cancel, &QPushButton::clicked, this, &PreviewPage::stopRequested);
    connect(m_view, &PreviewView::pictureChanged, this, &PreviewPage::showStatus);
    connect(m_view, &PreviewView::pictureChanged, this, &PreviewPage::pictureCame, Qt::SingleShotConnection);
    connect(&m_timer, &QTimer::timeout, this, &PreviewPage::poll);
    m_timer.start(kPreviewPeriodMs);
}

void PreviewPage::freeze() {
    m_timer.stop();
    m_view->refresh();
}

void PreviewPage::poll() {
    const PreviewStatus status = m_preview->status();
    const PreviewStatus& shown = m_view->picture().status;
    if (status != shown && (status.events >= kFewestEvents || shown.events > 0)) {
        m_view->refresh();
    } else if (isVisible()) {
        showStatus();
    }
}

void PreviewPage::showStatus() {
    const PreviewStatus& status = m_view->picture().status;
    const bool isFrozen = !m_timer.isActive();
    m_bar->setVisible(!isFrozen);
    m_bar->setValue(static_cast<int>(m_job->share * kPreviewBarSteps));
    const Stage stage = m_job->stage.load().value_or(Stage::Reading);
    const QString step = isFrozen                                                ? QString()
                         : stage == Stage::Indexing || stage == Stage::Analysing ? Wording::stage(stage)
                                                                                 : tr("Storing them…");
    const QString events = countText(status.events);
    const QString wall = durationText(status.wallNs);
    m_headline->setText(status.isWhole ? tr("All %1 events are read, over %2. %3").arg(events, wall, step)
                                       : tr("Still reading: %1 events so far, over %2.").arg(events, wall));
    QStringList details;
    if (!status.isWhole) {
        details << tr("Hatched is not idle: any row may still gain events, and the run may be longer.");
    }
    if (status.eventsLeftOut > 0) {
        details << tr("Events in rows that are not shown yet: %1.").arg(countText(status.eventsLeftOut));
    }
    if (status.hasWarnings) {
        details << tr("There are warnings, so records may have been lost or repaired.");
    }
    details << tr("You can zoom and pan. Selection, search and the panels are still loading.");
    m_details->setText(details.join(' '));
}

} // namespace wg::ui
