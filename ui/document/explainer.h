#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/analysis/bottlenecks/what_if.h"
#include "core/analysis/collectives/job.h"
#include "ui/document/reader_queue.h"

#include <atomic>

namespace wg::ui {

/// Analyses a session in the background, answers what-ifs, and holds what of the analysis is lit on the timeline.
class Explainer : public QObject {
    Q_OBJECT

public:
    enum class State : std::uint8_t { Running, Failed, Done };

    explicit Explainer(const SessionPtr& session);

    [[nodiscard]] State state() const { return m_state; }
    [[nodiscard]] int percentDone() const { return m_percentDone; }
    /// Null until it is done.
    [[nodiscard]] const bottlenecks::Analysis* analysis() const { return m_analysis ? &*m_analysis : nullptr; }
    /// That of the chosen stretch once that is done, or else of the whole run.
    [[nodiscard]] const bottlenecks::Analysis* shown() const { return m_ofStretch ? &*m_ofStretch : analysis(); }
    [[nodiscard]] const QString& failure() const { return m_failure; }
    /// Of the device that has this track, or null.
    [[nodiscard]] const bottlenecks::DeviceTime* deviceOf(TrackId id) const;

    /// Call it once the whole run is analysed. Empty goes back to that.
    void chooseStretch(std::optional<TimeSpan> stretch);

    /// For what is shown. Only the newest is answered.
    void predict(const bottlenecks::WhatIf& change, const std::function<void(const bottlenecks::Prediction&)>& done);

    /// All else is veiled, unless there are none.
    [[nodiscard]] const std::vector<bottlenecks::Highlight>& highlights() const { return m_highlights; }
    void setHighlights(std::vector<bottlenecks::Highlight> highlights);
    /// Highlights it on each of its ranks. Any other highlight puts it out.
    void light(const collectives::Job& job, const collectives::Collective& collective);
    [[nodiscard]] const collectives::Collective* litCollective() const { return m_litCollective; }

Q_SIGNALS:
    void changed();
    void progressed();
    void highlightsChanged();

private:
    Progress progressOn(SessionReader& reader);
    void start();
    void finish(bottlenecks::Analysis analysis);
    const bottlenecks::Graph& graphOf(SessionReader& reader);

    SessionPtr m_session;
    State m_state = State::Running;
    std::atomic<int> m_percentDone = 0;
    QString m_failure;
    std::optional<bottlenecks::Analysis> m_analysis;
    std::optional<TimeSpan> m_stretch;
    std::optional<bottlenecks::Analysis> m_ofStretch;
    /// Both share one thread and its graph, so an outdated request is skipped, and not cancelled.
    std::atomic<std::int64_t> m_stretchRequests = 0;
    std::atomic<std::int64_t> m_predictionRequests = 0;
    std::vector<bottlenecks::Highlight> m_highlights;
    const collectives::Collective* m_litCollective = nullptr;
    /// Only the reader's thread touches it. It is large, so it is kept only once a what-if or a stretch is asked for.
    std::optional<bottlenecks::Graph> m_graph;
    ReaderQueue m_reader;
};

} // namespace wg::ui
