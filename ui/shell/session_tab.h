#pragma once

#include "ui/shell/waiting_page.h"
#include "ui/shell/workspace.h"

#include <QDateTime>
#include <QStackedWidget>

namespace wg {
class ImportPreview;
} // namespace wg

namespace wg::ui {

class JobPage;
class PreviewPage;
class RecordingPage;
struct LargeJob;

/// Several files become one session, or if they are very many, one job.
struct OpenRequest {
    std::vector<std::filesystem::path> files;
    collectives::Clocks clocks = collectives::Clocks::Aligned;
    /// However many they are.
    bool isMerged = false;
    /// Only this one of their recordings, unless it is empty.
    std::filesystem::path recording;
    /// What to show first.
    std::optional<TimeSpan> stretch;
    /// Gives up the import of a large file once its first picture covers the whole run.
    bool endsAtFirstPicture = false;
};

/// One session through its life: loading or recording, then its workspace, or the reason why there is none.
class SessionTab : public QStackedWidget {
    Q_OBJECT

public:
    explicit SessionTab(OpenRequest request);
    SessionTab(const RunSettings& run, std::filesystem::path previousRun);

    [[nodiscard]] QString title() const;
    /// Empty while it is being recorded.
    [[nodiscard]] const std::filesystem::path& file() const { return m_file; }
    /// Both null until the session is open.
    [[nodiscard]] Document* document() const { return m_document.get(); }
    [[nodiscard]] Workspace* workspace() const { return m_workspace.get(); }
    /// In their place, for a job that was not merged.
    [[nodiscard]] JobPage* jobPage() const { return m_jobPage; }
    [[nodiscard]] const QString& failure() const { return m_failure; }

    /// Whether opening its file again could show something else: it failed, or the file has changed since.
    [[nodiscard]] bool isStale() const;

    [[nodiscard]] bool isRecording() const { return m_run && !m_document && m_failure.isEmpty(); }
    /// The settings that the user gave for this very tab; those stored in a file may be anybody's.
    [[nodiscard]] const std::optional<RunSettings>& ownRun() const { return m_run; }
    /// The session that this one is a second run of, if any.
    [[nodiscard]] const std::filesystem::path& previousRun() const { return m_previousRun; }
    void stopRecording();
    /// Null once the session is open.
    [[nodiscard]] RecordingPage* recording() const { return m_recording; }
    /// Asks where, then saves a copy and stands for it. `then` follows if that worked.
    void saveAs(const std::function<void()>& then = {});

Q_SIGNALS:
    void changed();
    void closeRequested();
    void runAgainRequested();
    /// Its file now holds more than it can show.
    void reopenRequested();
    void openRequested(const wg::ui::OpenRequest& request, bool replacesThis);

private:
    void addPreview(std::shared_ptr<const ImportPreview> preview, std::shared_ptr<const JobStatus> status);
    /// Returns what the user had zoomed in on.
    std::optional<TimeSpan> closePreview();
    void fail(const QString& message);
    void standFor(const std::filesystem::path& file);
    void open(const SessionPtr& session);
    void openJob(LargeJob job);
    void reopenWith(collectives::Clocks clocks);
    void askToCollect(const MetricRequest& request);
    void collect(const RunSettings& run, const MetricRequest& request);
    void explainCollecting();
    void save(const std::filesystem::path& output, const std::function<void()>& then);

    OpenRequest m_request;
    std::filesystem::path m_file;
    QDateTime m_fileTime;
    std::optional<RunSettings> m_run;
    std::filesystem::path m_previousRun;
    QString m_failure;
    RecordingPage* m_recording = nullptr;
    PreviewPage* m_preview = nullptr;
    JobPage* m_jobPage = nullptr;
    std::unique_ptr<Document> m_document;
    std::unique_ptr<Workspace> m_workspace;
    JobQueue m_jobs;
};

} // namespace wg::ui
