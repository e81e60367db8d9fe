#pragma once

#include "core/analysis/bottlenecks/analysis.h"
#include "core/storage/tables/catalog.h"

// Summing time by name and by place.
namespace wg::bottlenecks {

using TimeByName = std::map<std::optional<NameId>, NamedTime>;

inline void addTime(TimeByName& times, std::optional<NameId> name, std::int64_t ns, std::int64_t focusNs) {
    if (ns > 0) {
        NamedTime& time = times[name];
        time = {name, saturatingAdd(time.ns, ns), saturatingAdd(time.focusNs, focusNs)};
    }
}

inline std::vector<NamedTime> largestFirst(const TimeByName& times) {
    std::vector<NamedTime> list;
    list.reserve(times.size());
    for (const auto& [name, time] : times) {
        list.push_back(time);
    }
    std::ranges::stable_sort(list, std::greater(), &NamedTime::ns);
    return list;
}

/// Numbers threads and devices in the order in which their tracks are asked about.
class Places {
public:
    explicit Places(const Catalog& catalog) : m_catalog(catalog), m_numberOfTrack(catalog.tracks.size()) {}

    /// With whether it is the first of its place.
    std::pair<std::size_t, bool> numberOf(TrackId id) {
        std::optional<std::size_t>& number = m_numberOfTrack[indexOf(id)];
        if (number) {
            return {*number, false};
        }
        const Track& track = m_catalog.track(id);
        const auto [entry, isNew] =
            m_numbers.try_emplace({track.process, track.device, track.thread}, m_numbers.size());
        return {*(number = entry->second), isNew};
    }

private:
    const Catalog& m_catalog;
    std::vector<std::optional<std::size_t>> m_numberOfTrack;
    std::map<std::tuple<ProcessId, MaybeInt, MaybeInt>, std::size_t> m_numbers;
};

} // namespace wg::bottlenecks
