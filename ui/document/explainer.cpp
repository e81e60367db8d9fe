#include "ui/document/explainer.h"

#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/phases.h"

#include <QTimer>

namespace wg::ui {
namespace {

/// A large session's timeline gets the disk and the processors first.
constexpr int kHeadStartMs = 3000;

std::optional<Scope> scopeOfStretch(SessionReader& reader, std::optional<TimeSpan> stretch) {
    return stretch ? std::optional(scopeOf(reader, {.time = stretch})) : std::nullopt;
}

} // namespace

Explainer::Explainer(const SessionPtr& session)
    : m_session(session), m_reader(session, [this](const QString& message) {
          m_failure = message;
          m_state = State::Failed;
          Q_EMIT changed();
      }) {
    const auto readKept = [](SessionReader& reader) { return bottlenecks::keptAnalysis(reader.session()); };
    m_reader.post(readKept, [this](std::optional<bottlenecks::Analysis> kept) {
        if (kept) {
            finish(std::move(*kept));
        } else if (m_session->index.events >= bottlenecks::kKeptFromEvents) {
            QTimer::singleShot(kHeadStartMs, this, &Explainer::start);
        } else {
            start();
        }
    });
}

Progress Explainer::progressOn(SessionReader& reader) {
    return [this, &reader](Stage, double share) {
        reader.database().throwIfCancelled();
        if (const auto percent = static_cast<int>(share * 100); m_percentDone.exchange(percent) != percent) {
            Q_EMIT progressed();
        }
    };
}

void Explainer::start() {
    m_reader.post(
        [this](SessionReader& reader) {
            return bottlenecks::analyse(reader, bottlenecks::buildGraph(reader, progressOn(reader)),
                                        progressOn(reader));
        },
        [this](bottlenecks::Analysis analysis) { finish(std::move(analysis)); });
}

void Explainer::finish(bottlenecks::Analysis analysis) {
    m_analysis = std::move(analysis);
    m_state = State::Done;
    Q_EMIT changed();
}

const bottlenecks::DeviceTime* Explainer::deviceOf(TrackId id) const {
    const Track& track = m_session->catalog.track(id);
    for (const bottlenecks::DeviceTime& device :
         m_analysis ? std::span(m_analysis->devices) : std::span<const bottlenecks::DeviceTime>()) {
        if (const Track& own = m_session->catalog.track(device.track);
            own.process == track.process && own.device == track.device) {
            return &device;
        }
    }
    return nullptr;
}

const bottlenecks::Graph& Explainer::graphOf(SessionReader& reader) {
    if (!m_graph) {
        m_graph = bottlenecks::buildGraph(reader, cancelledWith(reader));
    }
    return *m_graph;
}

void Explainer::chooseStretch(std::optional<TimeSpan> stretch) {
    if (std::exchange(m_stretch, stretch) == stretch) {
        return;
    }
    const std::int64_t request = ++m_stretchRequests;
    m_reader.post(
        [this, stretch, request](SessionReader& reader) -> std::optional<bottlenecks::Analysis> {
            const std::optional<Scope> scope =
                request == m_stretchRequests ? scopeOfStretch(reader, stretch) : std::nullopt;
            if (!scope || bottlenecks::askedPartOf(reader, scope).totalNs() == 0) {
                return std::nullopt;
            }
            return bottlenecks::analyse(reader, graphOf(reader), cancelledWith(reader), scope);
        },
        [this, request](std::optional<bottlenecks::Analysis> analysis) {
            if (request == m_stretchRequests) {
                m_ofStretch = std::move(analysis);
                ++m_predictionRequests;
                Q_EMIT changed();
            }
        });
}

void Explainer::predict(const bottlenecks::WhatIf& change,
                        const std::function<void(const bottlenecks::Prediction&)>& done) {
    if (shown() == nullptr) {
        return;
    }
    const std::int64_t request = ++m_predictionRequests;
    const std::optional<TimeSpan> stretch = m_ofStretch ? std::optional(m_ofStretch->focus.span) : std::nullopt;
    m_reader.post(
        [this, change, stretch, request, focus = shown()->focus](SessionReader& reader) {
            return request != m_predictionRequests
                       ? bottlenecks::Prediction()
                       : bottlenecks::predict(reader, graphOf(reader),
                                              bottlenecks::askedPartOf(reader, scopeOfStretch(reader, stretch)), focus,
                                              {change}, cancelledWith(reader));
        },
        [this, done, request](const bottlenecks::Prediction& prediction) {
            if (request == m_predictionRequests) {
                done(prediction);
            }
        });
}

void Explainer::setHighlights(std::vector<bottlenecks::Highlight> highlights) {
    m_highlights = std::move(highlights);
    m_litCollective = nullptr;
    Q_EMIT highlightsChanged();
}

void Explainer::light(const collectives::Job& job, const collectives::Collective& collective) {
    m_highlights.clear();
    for (const collectives::Member member : collective.members) {
        m_highlights.push_back({job.callOf(member).track, {job.callOf(member).span}});
    }
    m_litCollective = &collective;
    Q_EMIT highlightsChanged();
}

} // namespace wg::ui
