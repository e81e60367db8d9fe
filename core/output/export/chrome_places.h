#pragma once

#include "core/base/json.h"
#include "core/output/export/nesting_lanes.h"
#include "core/storage/tables/catalog.h"

#include <functional>

namespace wg {

/// Gives each event the `pid` and `tid` of a Chrome trace, where every GPU is a process and every stream a thread.
/// Viewers drop slices that overlap without nesting, so those go to further threads. The metadata of such made-up
/// places says, as "of_process" and "of_thread", what they stand for.
class ChromePlaces {
public:
    struct Place {
        std::int64_t pid = 0;
        std::int64_t tid = 0;
    };

    /// `write` gets each metadata event before its place is first used.
    ChromePlaces(const Catalog& catalog, std::function<void(const Json&)> write);

    /// Events must come in time order.
    Place placeOf(const Event& event);

private:
    struct Lanes {
        NestingLanes packing;
        /// By lane.
        std::vector<Place> places;
    };

    std::int64_t pidOf(const Track& track);
    Place addPlace(const Event& event, std::size_t lane);
    [[nodiscard]] std::string titleOf(const Event& event) const;

    const Catalog& m_catalog;
    std::function<void(const Json&)> m_write;
    std::map<ScopedId, std::int64_t> m_gpuPids;
    /// Waits, faults and the like have rows of their own, so the kind is part of the key.
    std::map<std::pair<TrackId, EventKind>, Lanes> m_lanes;
    /// Above the pids and thread ids of Linux.
    std::int64_t m_lastMadeUpId = 1'000'000'000;
};

} // namespace wg
