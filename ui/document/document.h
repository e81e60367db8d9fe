#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/kernel/diagnosis.h"
#include "core/analysis/summary/event_details.h"
#include "core/analysis/summary/range_summary.h"
#include "core/run/counters/metric_request.h"
#include "core/storage/event_filter.h"
#include "ui/document/job_maps.h"
#include "ui/document/reader_queue.h"

namespace wg::ui {

class Explainer;

/// Whether the timeline moves to show a newly selected event.
enum class Reveal : std::uint8_t { No, Yes };

/// An open session and what is selected in it. Panels talk to each other only through this.
class Document : public QObject {
    Q_OBJECT

public:
    using Finder = std::function<std::optional<EventId>(SessionReader&)>;

    /// `clocks` is what the session was opened with.
    explicit Document(SessionPtr session, collectives::Clocks clocks = collectives::Clocks::Aligned);
    ~Document() override;

    /// Call it before any view is made.
    void beginAnalysis();
    /// Null if that was not called.
    [[nodiscard]] Explainer* explainer() const { return m_explainer.get(); }

    /// Matches the collectives in the background, once. The job is null until then.
    void readJob();
    [[nodiscard]] const JobMapsPtr& job() const { return m_job; }
    [[nodiscard]] collectives::Clocks clocks() const { return m_clocks; }

    [[nodiscard]] const Session& session() const { return *m_session; }
    [[nodiscard]] const SessionPtr& sessionPtr() const { return m_session; }
    [[nodiscard]] const Catalog& catalog() const { return m_session->catalog; }
    [[nodiscard]] const Summary& summary() const { return m_summary; }
    /// Its failures are reported through `failed`.
    ReaderQueue makeReader();

    [[nodiscard]] const std::optional<EventDetails>& selection() const { return m_selection; }
    /// The name last chosen, by itself or through one of its events.
    [[nodiscard]] std::optional<NameId> focusedName() const { return m_focusedName; }
    /// Which events stand out while the rest are dimmed.
    [[nodiscard]] const EventFilter& highlight() const { return m_highlight; }
    [[nodiscard]] bool hasHighlight() const { return !m_highlight.names.empty(); }
    [[nodiscard]] std::optional<TimeSpan> range() const { return m_range; }

    /// Of the selected range, or for a moment of the one before it.
    [[nodiscard]] const std::optional<RangeSummary>& rangeSummary() const { return m_rangeSummary; }
    [[nodiscard]] bool followsRange() const { return m_followsRange; }
    /// The range that tables keep to, if any.
    [[nodiscard]] std::optional<TimeSpan> followedRange() const;
    [[nodiscard]] const std::vector<Bookmark>& bookmarks() const { return m_bookmarks; }
    /// Those to mark on the timeline, in time order.
    [[nodiscard]] const std::vector<StoredEvent>& failedCalls() const { return m_failedCalls; }
    void markFailedCalls(std::vector<StoredEvent> calls) {
        m_failedCalls = std::move(calls);
        Q_EMIT failedCallsChanged();
    }

    /// The session that kernels are held against, or null.
    [[nodiscard]] const SessionPtr& baseline() const { return m_baseline; }
    void setBaseline(const SessionPtr& baseline);

    void selectEvent(EventId id, Reveal reveal);
    /// `find` runs off the GUI thread. If it finds nothing, the selection stays.
    void selectFound(Finder find, Reveal reveal);
    /// Highlights all events of that name.
    void selectName(NameId name);
    void selectRange(std::optional<TimeSpan> range);
    /// Selects it, and moves the timeline there.
    void revealRange(TimeSpan range);
    void setFollowsRange(bool follows);
    /// This also puts out whatever the analysis has lit.
    void setHighlight(EventFilter highlight);
    void deselectEvent();

    /// Runs a job that writes a file, off the GUI thread. `done` gets the reason for a failure, or nothing.
    void write(std::function<void(SessionReader&)> job, const std::function<void(const QString&)>& done);
    /// From now on, bookmarks go to this copy.
    void adoptCopy(const std::filesystem::path& copy) { m_ownFile = copy; }

    /// Empty if there is none yet.
    [[nodiscard]] const std::filesystem::path& ownFile() const { return m_ownFile; }
    /// Offers to measure `request.onlyKernel`, starting from its selected launch if there is one.
    void askToCollect(MetricRequest request);

    /// Runs `then` once the session has a file of the user's own, asking for one first if need be.
    void whenSaved(const std::function<void()>& then);
    /// Call it from `whenSaved`.
    void editBookmarks(const std::optional<Bookmark>& removed, const std::optional<Bookmark>& added);

Q_SIGNALS:
    void selectionChanged();
    void revealRequested();
    void rangeRevealRequested(wg::TimeSpan range);
    /// The rank whose track that is.
    void rankRevealRequested(wg::TrackId track, bool unfolds);
    void jobRead();
    /// The session is to be opened again with these.
    void clocksRequested(wg::collectives::Clocks clocks);
    void focusedNameChanged();
    void highlightChanged();
    void rangeChanged();
    void rangeSummaryChanged();
    void followedRangeChanged();
    void bookmarksChanged();
    void failedCallsChanged();
    void debuggingRequested(wg::NameId kernel);
    void collectionRequested(const wg::MetricRequest& request);
    void measurementsChanged();
    void baselineChanged();
    /// Or what of it is lit.
    void analysisChanged();
    /// The Kernel panel, for the kernel last chosen.
    void kernelRequested();
    /// The events of this name, in a table.
    void listingRequested(wg::NameId name);
    void sourceRequested(const wg::FaultPlace& place);
    void ranksRequested();
    /// A line of the host's code, to be shown with its time in one process, or else in all.
    void hostSourceRequested(const wg::SourceFrame& frame, std::optional<wg::ProcessId> process);
    /// The selected range is a stretch in which a GPU waited for the host.
    void hostGapSelected();
    void saveNeeded(const std::function<void()>& then);
    void failed(const QString& message);

private:
    void focusName(NameId name);
    void summariseSelectedRange();

    SessionPtr m_session;
    collectives::Clocks m_clocks;
    JobMapsPtr m_job;
    SessionPtr m_baseline;
    Summary m_summary;
    std::optional<EventDetails> m_selection;
    std::optional<NameId> m_focusedName;
    EventFilter m_highlight;
    std::optional<TimeSpan> m_range;
    std::optional<RangeSummary> m_rangeSummary;
    bool m_followsRange = true;
    std::vector<Bookmark> m_bookmarks;
    std::vector<StoredEvent> m_failedCalls;
    /// Where bookmarks and metrics go; empty for an import, the demo or a read-only file.
    std::filesystem::path m_ownFile;
    std::unique_ptr<Explainer> m_explainer;
    ReaderQueue m_reader;
    ReaderQueue m_rangeReader;
    ReaderQueue m_saver;
    std::optional<ReaderQueue> m_jobReader;
};

} // namespace wg::ui
