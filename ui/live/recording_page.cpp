#include "ui/live/recording_page.h"

#include "core/import/open.h"
#include "ui/common/layouts.h"
#include "ui/common/run_header.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/live/live_summary.h"
#include "ui/live/live_timeline.h"
#include "ui/panels/console_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDir>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QStandardPaths>

namespace wg::ui {
namespace {

constexpr int kRefreshMs = 40;

} // namespace

RecordingPage::RecordingPage(const RunSettings& run)
    : m_text(statusLabel()), m_follow(new QCheckBox(tr("Follow"))), m_pause(new QPushButton(tr("Pause"))),
      m_stopButton(new QPushButton(icon("stop"), tr("Stop and Keep"))), m_timeline(new LiveTimeline),
      m_summary(new LiveSummary) {
    const QString folder =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/warpglass/recordings";
    QDir().mkpath(folder);
    m_consoleFile.setFileTemplate(folder + "/.console");
    m_consoleFile.open();

    m_follow->setChecked(true);
    m_follow->setAccessibleName(m_follow->text());
    m_follow->setToolTip(tr("Keep the newest events in view. Zooming or panning turns it off"));
    m_pause->setToolTip(tr("Stop recording for a while. The program keeps running"));
    QSplitter* lower = splitterOf(
        Qt::Horizontal, {{m_summary, 1}, {titled(tr("Output"), new ConsoleView(m_consoleFile.fileName())), 1}});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(runHeader(run, m_text, {m_follow, m_pause, m_stopButton}));
    layout->addWidget(splitterOf(Qt::Vertical, {{m_timeline, 2}, {lower, 1}}), 1);
    setFocusProxy(m_timeline);

    connect(m_follow, &QCheckBox::toggled, m_timeline, &LiveTimeline::setFollows);
    connect(m_timeline, &LiveTimeline::followingEnded, m_follow, &QCheckBox::toggle);
    connect(m_pause, &QPushButton::clicked, this, [this] { setPaused(!isPaused()); });
    connect(m_stopButton, &QPushButton::clicked, this, [this] { m_hasFailed ? Q_EMIT closeRequested() : stop(); });
    connect(&m_jobs, &JobQueue::failed, this, &RecordingPage::fail);
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &RecordingPage::refresh);
    timer->start(kRefreshMs);
    m_clock.start();
    begin({run, {}, pathOf(folder), false, pathOf(m_consoleFile.fileName())});
}

RecordingPage::~RecordingPage() {
    stop();
}

void RecordingPage::begin(const RecordRequest& request) {
    const auto keepPicture = [this](LivePicture picture) {
        const std::lock_guard lock(m_pictureMutex);
        m_picture = std::move(picture);
    };
    const auto keepAwaited = [this](const std::string& children) {
        const std::lock_guard lock(m_pictureMutex);
        m_awaitedChildren = children;
    };
    m_jobs.post(
        [this, request, keepPicture, keepAwaited](const std::stop_token&) {
            try {
                Recorder recorder(request, m_status.reporter(m_stop.get_token()));
                m_status.stage = std::nullopt;
                // Finishing is never cancelled, or the recording would be left without its index.
                recorder.run({m_stop.get_token(), m_isPaused, keepPicture, m_status.reporter({}), keepAwaited});
                return openSession(recorder.output(), ignoreProgress);
            } catch (const Cancelled&) {
                throw Error("Stopped before the program had started.");
            }
        },
        [this](const SessionPtr& session) { Q_EMIT finished(session); });
}

void RecordingPage::setPaused(bool isPaused) {
    *m_isPaused = isPaused;
    refresh();
}

bool RecordingPage::follows() const {
    return m_follow->isChecked();
}

void RecordingPage::toggleFollowing() {
    m_follow->toggle();
}

void RecordingPage::refresh() {
    if (m_hasFailed) {
        return;
    }
    std::unique_lock lock(m_pictureMutex);
    const std::optional<LivePicture> picture = isVisible() ? std::exchange(m_picture, std::nullopt) : std::nullopt;
    const QString awaited = oneLine(m_awaitedChildren);
    lock.unlock();
    if (picture) {
        m_events = picture->events;
        m_timeline->showPicture(*picture);
        m_summary->showPicture(*picture);
    }
    m_pause->setText(isPaused() ? tr("Resume") : tr("Pause"));
    QStringList parts{isPaused() ? tr("Paused; the program keeps running")
                                 : tr("Recording for %1 s").arg(m_clock.elapsed() / 1000),
                      tr("Events: %1").arg(countText(m_events))};
    if (!awaited.isEmpty()) {
        parts << tr("The program has ended. Waiting for %1").arg(awaited);
    }
    if (std::cmp_greater(m_events, LiveTail::kKeptEvents)) {
        parts << tr("The timeline shows the last %1 until it ends").arg(countText(LiveTail::kKeptEvents));
    }
    const std::optional<Stage> stage = m_status.stage;
    m_text->setText(stage                     ? Wording::stage(*stage) + ' ' + shareText(m_status.share)
                    : m_stop.stop_requested() ? tr("Stopping…")
                                              : parts.join(" · "));
}

void RecordingPage::fail(const QString& message) {
    m_hasFailed = true;
    setStatus(*m_text, message, true);
    m_follow->hide();
    m_pause->hide();
    m_timeline->hide();
    m_stopButton->setIcon({});
    m_stopButton->setText(tr("Close"));
    Q_EMIT failed(message);
}

} // namespace wg::ui
