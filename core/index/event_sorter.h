#pragma once

#include "core/index/bar.h"

#include <filesystem>
#include <fstream>
#include <functional>
#include <tuple>

namespace wg {

/// What the index needs of an event.
struct IndexEntry {
    Bar bar;
    TrackId track{};
    std::uint32_t correlation = 0;
};

/// Time order: by start, then the longer first so that a range precedes what it encloses, then by arrival.
constexpr bool comesBefore(TimeSpan a, EventId aId, TimeSpan b, EventId bId) {
    return a.startNs != b.startNs ? a.startNs < b.startNs : std::tie(b.endNs, aId) < std::tie(a.endNs, bId);
}

/// Puts any number of entries in time order in bounded memory, by merging sorted runs from a scratch file.
class EventSorter {
public:
    static constexpr std::size_t kDefaultRunEntries = std::size_t{1} << 20U;

    explicit EventSorter(std::filesystem::path scratchFile, std::size_t runEntries = kDefaultRunEntries);

    void add(const IndexEntry& entry) {
        m_run.push_back(entry);
        if (m_run.size() == m_runEntries) {
            spill();
        }
    }
    /// Hands over every entry, in order and in batches. Call it once.
    void drain(const std::function<void(std::span<const IndexEntry>)>& visit);

private:
    struct Run;

    void spill();
    void refill(Run& run);
    void checkFile() const;

    std::filesystem::path m_scratchPath;
    std::size_t m_runEntries;
    std::vector<IndexEntry> m_run;
    std::fstream m_scratch;
    std::size_t m_spilledEntries = 0;
};

} // namespace wg
