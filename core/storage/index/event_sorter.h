#pragma once

#include "core/storage/index/index_entry.h"

#include <filesystem>
#include <fstream>
#include <functional>
#include <future>

namespace wg {

/// Puts any number of entries in time order in bounded memory, by merging sorted runs from a scratch file.
class EventSorter {
public:
    EventSorter(std::filesystem::path scratchFile, std::size_t runEntries);

    void add(const IndexEntry& entry) {
        m_run.push_back(entry);
        if (m_run.size() == m_runEntries) {
            spill();
        }
    }
    /// Moves the entries so far out of memory, as a run of their own.
    void spill();
    /// Hands over every entry, in order and in batches. Call it once.
    void drain(const std::function<void(std::span<const IndexEntry>)>& visit);

private:
    struct Run;

    /// Waits for the run that is being written, and throws what writing it threw.
    void awaitSpill();
    void refill(Run& run, std::size_t entries);
    void checkFile() const;

    std::filesystem::path m_scratchPath;
    std::size_t m_runEntries;
    std::vector<IndexEntry> m_run;
    std::fstream m_scratch;
    /// In entries.
    std::vector<std::size_t> m_spilledRunSizes;
    /// Sorted and written on another thread, while the next run fills.
    std::vector<IndexEntry> m_spilling;
    /// Last, so that it is waited for before anything that it uses is destroyed.
    std::future<void> m_spill;
};

} // namespace wg
