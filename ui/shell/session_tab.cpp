#include "ui/shell/session_tab.h"

#include "core/analysis/collectives/alignment.h"
#include "core/analysis/collectives/large_job.h"
#include "core/base/installation.h"
#include "core/import/input_list.h"
#include "core/import/open.h"
#include "core/import/recording_set.h"
#include "core/model/secrets.h"
#include "ui/common/session_secrets.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/collect_dialog.h"
#include "ui/dialogs/new_session_dialog.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/live/recording_page.h"
#include "ui/preview/preview_page.h"
#include "ui/ranks/job_page.h"

#include <QFileInfo>

#include <QMessageBox>
#include <QPushButton>

#include <malloc.h>

namespace wg::ui {
namespace {

/// By count and not by time, so that a file always gives the same screenshot.
constexpr std::int64_t kFewestEventsToEndAtPicture = 500'000;

/// Ends an import.
class FirstPictureIsWhole : public std::exception {};

using Opened = std::variant<SessionPtr, LargeJob, FirstPictureIsWhole>;

Opened openAsRequested(const OpenRequest& request, const Progress& progress, ImportPreview& preview) try {
    if (!request.recording.empty()) {
        return RecordingSet::open(request.files, request.recording, progress);
    }
    if (auto job = request.isMerged ? std::nullopt : openLargeJob(request.files, request.clocks, progress)) {
        return LargeJob(std::move(*job));
    }
    SessionPtr session = openWithClocks(request.files, request.clocks, progress, &preview);
    if (preview.status().events > 0) {
        // The preview lies above the import's freed buffers in the heap, which would keep them from the system.
        malloc_trim(0);
    }
    return session;
} catch (const FirstPictureIsWhole& end) {
    return end;
}

} // namespace

SessionTab::SessionTab(OpenRequest request) : m_request(std::move(request)) {
    standFor(m_request.recording.empty() ? m_request.files.front() : m_request.recording);
    const auto status = std::make_shared<JobStatus>();
    auto* waiting = new WaitingPage(title());
    addWidget(waiting);
    setFocusProxy(waiting);
    waiting->follow(
        status, [] { return tr("Opening…"); }, tr("Cancel"));
    connect(waiting, &WaitingPage::stopRequested, this, &SessionTab::closeRequested);
    connect(waiting, &WaitingPage::closeRequested, this, &SessionTab::closeRequested);
    connect(&m_jobs, &JobQueue::failed, waiting, &WaitingPage::fail);
    connect(&m_jobs, &JobQueue::failed, this, &SessionTab::fail);
    const auto preview =
        std::make_shared<ImportPreview>([ends = m_request.endsAtFirstPicture](const PreviewStatus& whole) {
            if (ends && whole.events >= kFewestEventsToEndAtPicture) {
                throw FirstPictureIsWhole();
            }
        });
    addPreview(preview, status);
    m_jobs.post([request = m_request, status, preview](
                    const std::stop_token& stop) { return openAsRequested(request, status->reporter(stop), *preview); },
                [this](Opened opened) {
                    if (const SessionPtr* session = std::get_if<SessionPtr>(&opened)) {
                        open(*session);
                    } else if (auto* job = std::get_if<LargeJob>(&opened)) {
                        openJob(std::move(*job));
                    } else {
                        m_preview->freeze();
                    }
                });
}

SessionTab::SessionTab(const RunSettings& run, std::filesystem::path previousRun)
    : m_run(run), m_previousRun(std::move(previousRun)), m_recording(new RecordingPage(run)) {
    addWidget(m_recording);
    setFocusProxy(m_recording);
    connect(m_recording, &RecordingPage::finished, this, &SessionTab::open);
    connect(m_recording, &RecordingPage::failed, this, &SessionTab::fail);
    connect(m_recording, &RecordingPage::closeRequested, this, &SessionTab::closeRequested);
}

void SessionTab::stopRecording() {
    if (m_recording != nullptr) {
        m_recording->stop();
    }
}

void SessionTab::addPreview(std::shared_ptr<const ImportPreview> preview, std::shared_ptr<const JobStatus> status) {
    m_preview = new PreviewPage(std::move(preview), std::move(status));
    addWidget(m_preview);
    connect(m_preview, &PreviewPage::stopRequested, this, &SessionTab::closeRequested);
    connect(m_preview, &PreviewPage::pictureCame, this, [this] {
        setCurrentWidget(m_preview);
        setFocusProxy(m_preview);
        if (isVisible()) {
            setFocus();
        }
    });
}

std::optional<TimeSpan> SessionTab::closePreview() {
    if (m_preview == nullptr) {
        return std::nullopt;
    }
    const std::optional<TimeSpan> chosen = m_preview->view().chosenSpan();
    delete std::exchange(m_preview, nullptr);
    setFocusProxy(currentWidget());
    return chosen;
}

void SessionTab::fail(const QString& message) {
    closePreview();
    m_failure = message;
    Q_EMIT changed();
}

QString SessionTab::title() const {
    const QString name =
        oneLine((m_file.empty() ? std::filesystem::path(m_run->executable) : m_file).filename().string());
    const bool isSimulated =
        m_document ? m_document->catalog().info.simulated : m_jobPage != nullptr && m_jobPage->job().isSimulated;
    return isSimulated ? tr("%1 (simulated)").arg(name) : name;
}

void SessionTab::standFor(const std::filesystem::path& file) {
    m_file = file;
    m_fileTime = QFileInfo(qs(file)).lastModified();
}

bool SessionTab::isStale() const {
    return !m_failure.isEmpty() || QFileInfo(qs(m_file)).lastModified() != m_fileTime;
}

void SessionTab::open(const SessionPtr& session) {
    const std::optional<TimeSpan> chosen = closePreview();
    currentWidget()->deleteLater();
    m_recording = nullptr;
    standFor(session->sourcePath);
    m_document = std::make_unique<Document>(session, m_request.clocks);
    if (session->hasTimeline()) {
        m_document->beginAnalysis();
    }
    m_workspace = std::make_unique<Workspace>(*m_document);
    connect(m_workspace.get(), &Workspace::runRequested, this, &SessionTab::runAgainRequested);
    m_workspace->resize(size());
    connect(m_document.get(), &Document::saveNeeded, this, &SessionTab::saveAs);
    connect(m_document.get(), &Document::bookmarksChanged, this, [this] { standFor(m_file); });
    connect(m_document.get(), &Document::collectionRequested, this, &SessionTab::askToCollect);
    setCurrentIndex(addWidget(m_workspace.get()));
    setFocusProxy(m_workspace.get());
    connect(m_document.get(), &Document::clocksRequested, this, &SessionTab::reopenWith);
    if (m_request.stretch) {
        Q_EMIT m_document->rangeRevealRequested(*m_request.stretch);
    } else if (chosen) {
        m_workspace->showSpan(*chosen);
    }

    if (isVisible()) {
        setFocus();
    }
    Q_EMIT changed();
}

void SessionTab::openJob(LargeJob job) {
    closePreview();
    currentWidget()->deleteLater();
    standFor(nameOfAll(m_request.files));
    m_jobPage = new JobPage(std::move(job), m_request.clocks);
    connect(m_jobPage, &JobPage::clocksRequested, this, &SessionTab::reopenWith);
    connect(m_jobPage, &JobPage::mergeRequested, this, [this] {
        Q_EMIT openRequested({.files = m_request.files, .clocks = m_request.clocks, .isMerged = true}, false);
    });
    connect(m_jobPage, &JobPage::recordingRequested, this, [this](const std::filesystem::path& file, TimeSpan stretch) {
        Q_EMIT openRequested({.files = m_request.files, .recording = file, .stretch = stretch}, false);
    });
    setCurrentIndex(addWidget(m_jobPage));
    setFocusProxy(m_jobPage);
    if (isVisible()) {
        setFocus();
    }
    Q_EMIT changed();
}

void SessionTab::reopenWith(collectives::Clocks clocks) {
    OpenRequest request = m_request.files.empty() ? OpenRequest{.files = {m_file}} : m_request;
    request.clocks = clocks;
    Q_EMIT openRequested(request, true);
}

void SessionTab::askToCollect(const MetricRequest& request) {
    const SessionInfo& info = m_document->catalog().info;
    if (!info.run || info.simulated || installation::isDemo(m_file)) {
        explainCollecting();
        return;
    }
    RunSettings run = withKnownSecrets(*info.run);
    if (m_run) {
        run.arguments = m_run->arguments;
        run.environment = m_run->environment;
    }
    if (!maskedArgument(run) && !maskedVariable(run)) {
        collect(run, request);
        return;
    }
    auto* dialog = new NewSessionDialog(RunPurpose::Measure, run, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, request] { collect(dialog->settings(), request); });
    dialog->open();
}

void SessionTab::collect(const RunSettings& run, const MetricRequest& request) {
    m_document->whenSaved([this, request, run] {
        auto* dialog = new CollectDialog(m_document->ownFile(), run,
                                         oneLine(m_document->catalog().name(*request.onlyKernel).brief), request, this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &CollectDialog::collected, this, [this, dialog] {
            if (m_document->ownFile() == m_document->session().storePath) {
                standFor(m_file);
                Q_EMIT m_document->measurementsChanged();
            } else {
                // The document still reads the file that this one was copied from.
                connect(dialog, &QDialog::finished, this, &SessionTab::reopenRequested);
            }
        });
        dialog->open();
    });
}

void SessionTab::explainCollecting() {
    auto* box =
        new QMessageBox(QMessageBox::Information, tr("Collect Metrics"),
                        tr("Counters come from running the program again, and this file does not say how to run it."),
                        QMessageBox::Cancel, this);
    box->setInformativeText(tr("Record the program here and collect from that session. Or open this file together with "
                               "an Nsight Compute report or an nvprof metric run of the same program."));
    box->setAttribute(Qt::WA_DeleteOnClose);
    connect(box->addButton(tr("New Session…"), QMessageBox::AcceptRole), &QPushButton::clicked, this,
            &SessionTab::runAgainRequested, Qt::QueuedConnection);
    box->open();
}

void SessionTab::saveAs(const std::function<void()>& then) {
    const QString title = then ? tr("Save the Session First") : tr("Save As");
    // A session of an older format cannot be replaced, so its own name is no offer.
    const bool isOlderSession =
        m_document->session().isImported() && m_document->ownFile().empty() && m_file.extension() == ".wgdb";
    askWhereToWrite(*this, title, {tr("Warpglass session (*.wgdb)")},
                    qs(m_file.stem()) + (isOlderSession ? "-copy" : ""),
                    [this, then](const std::filesystem::path& output) { save(output, then); });
}

void SessionTab::save(const std::filesystem::path& output, const std::function<void()>& then) {
    const auto copy = [output, bookmarks = m_document->bookmarks()](SessionReader& reader, const Progress& progress) {
        if (reader.session().isImported()) {
            checkIsNotAmong(output, std::array{reader.session().sourcePath});
        }
        reader.saveAs(output, bookmarks, progress);
    };
    writeWithProgress(*this, *m_document, copy, [this, output, then] {
        m_document->adoptCopy(output);
        standFor(output);
        Q_EMIT changed();
        if (then) {
            then();
        }
    });
}

} // namespace wg::ui
