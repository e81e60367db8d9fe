#include "core/storage/index/event_sorter.h"

#include <cstring>

namespace wg {
namespace {

constexpr std::size_t kDrainedEntries = 4096;
/// What all runs together read ahead while they are merged, unless there are very many.
constexpr std::size_t kBufferedEntries = std::size_t{1} << 20U;
constexpr std::size_t kFewestEntriesPerRead = 64;

constexpr auto kIsEarlier = [](const IndexEntry& a, const IndexEntry& b) { return a.isBefore(b); };

/// A run is mostly in order already, or a few such stretches end to end, which is quicksort's worst case.
void sortRun(std::vector<IndexEntry>& run) {
    if (!std::is_sorted(run.begin(), run.end(), kIsEarlier)) {
        std::stable_sort(run.begin(), run.end(), kIsEarlier);
    }
}

std::streamsize bytesOf(std::size_t entries) {
    return static_cast<std::streamsize>(entries * sizeof(IndexEntry));
}

} // namespace

struct EventSorter::Run {
    /// The part of the scratch file still to be read, in entries.
    std::size_t next = 0;
    std::size_t end = 0;
    std::vector<IndexEntry> buffer;
    std::size_t cursor = 0;

    [[nodiscard]] const IndexEntry& front() const { return buffer[cursor]; }
};

EventSorter::EventSorter(std::filesystem::path scratchFile, std::size_t runEntries)
    : m_scratchPath(std::move(scratchFile)), m_runEntries(runEntries) {}

void EventSorter::checkFile() const {
    if (!m_scratch) {
        throw Error("Cannot write scratch data in '{}': {}.", m_scratchPath.parent_path().string(),
                    std::strerror(errno));
    }
}

void EventSorter::awaitSpill() {
    if (m_spill.valid()) {
        m_spill.get();
    }
}

void EventSorter::spill() {
    if (m_run.empty()) {
        return;
    }
    awaitSpill();
    m_spilledRunSizes.push_back(m_run.size());
    std::swap(m_run, m_spilling);
    m_run.clear();
    m_run.reserve(m_runEntries);
    m_spill = std::async(std::launch::async, [this] {
        if (!m_scratch.is_open()) {
            m_scratch.open(m_scratchPath, std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
        }
        sortRun(m_spilling);
        m_scratch.write(reinterpret_cast<const char*>(m_spilling.data()), bytesOf(m_spilling.size())).flush();
        checkFile();
    });
}

void EventSorter::refill(Run& run, std::size_t entries) {
    run.buffer.resize(std::min(entries, run.end - run.next));
    run.cursor = 0;
    m_scratch.seekg(bytesOf(run.next)).read(reinterpret_cast<char*>(run.buffer.data()), bytesOf(run.buffer.size()));
    checkFile();
    run.next += run.buffer.size();
}

void EventSorter::drain(const std::function<void(std::span<const IndexEntry>)>& visit) {
    awaitSpill();
    m_spilling = std::vector<IndexEntry>();
    std::vector<Run> runs;
    const std::size_t entriesPerRead =
        std::clamp(kBufferedEntries / (m_spilledRunSizes.size() + 1), kFewestEntriesPerRead, kDrainedEntries);
    for (std::size_t first = 0; const std::size_t size : m_spilledRunSizes) {
        refill(runs.emplace_back(Run{first, first + size, {}, 0}), entriesPerRead);
        first += size;
    }
    if (!m_run.empty()) {
        sortRun(m_run);
        runs.push_back({0, 0, std::move(m_run), 0});
    }
    const auto isLater = [](const Run* a, const Run* b) { return kIsEarlier(b->front(), a->front()); };
    std::vector<Run*> heap;
    std::ranges::transform(runs, std::back_inserter(heap), [](Run& run) { return &run; });
    std::ranges::make_heap(heap, isLater);

    std::vector<IndexEntry> batch;
    while (!heap.empty()) {
        Run& run = *heap.front();
        batch.push_back(run.front());
        if (++run.cursor == run.buffer.size() && run.next < run.end) {
            refill(run, entriesPerRead);
        }
        if (run.cursor == run.buffer.size()) {
            heap.front() = heap.back();
            heap.pop_back();
        }
        // The same run is often still the earliest, or the next to it, so sinking it beats popping and pushing.
        for (std::size_t at = 0, child = 1; child < heap.size(); at = std::exchange(child, 2 * child + 1)) {
            child += child + 1 < heap.size() && isLater(heap[child], heap[child + 1]) ? 1U : 0U;
            if (!isLater(heap[at], heap[child])) {
                break;
            }
            std::swap(heap[at], heap[child]);
        }
        if (batch.size() == kDrainedEntries || heap.empty()) {
            visit(batch);
            batch.clear();
        }
    }
}

} // namespace wg
