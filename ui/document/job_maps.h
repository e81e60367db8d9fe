#pragma once

#include "core/analysis/collectives/rank_times.h"

#include <array>
#include <memory>

namespace wg::ui {

/// A job with all that the window draws of it. Make it off the GUI thread.
struct JobMaps {
    explicit JobMaps(collectives::Job itsJob)
        : job(std::move(itsJob)), byStart(collectivesIn(job, SpanSet::of({{0, kMaxSessionNs}}))),
          collectiveOfCall(collectivesOfCalls(job)) {
        for (std::size_t measure = 0; measure < heatMaps.size(); ++measure) {
            heatMaps.at(measure) = heatMapOf(job, static_cast<collectives::Measure>(measure));
        }
    }
    JobMaps(const JobMaps&) = delete;

    collectives::Job job;
    collectives::CollectiveList byStart;
    /// By rank and call. Null for one that is unmatched.
    std::vector<collectives::CollectiveList> collectiveOfCall;
    std::array<collectives::HeatMap, collectives::kMeasureCount> heatMaps;
};

using JobMapsPtr = std::shared_ptr<const JobMaps>;

} // namespace wg::ui
