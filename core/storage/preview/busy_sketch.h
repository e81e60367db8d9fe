#pragma once

#include "core/storage/preview/preview_picture.h"

namespace wg {

/// The exact busy time of some rows in buckets of 2^level ns, from events in any order. The buckets double in width as
/// the run grows or rows are added, so memory is bounded. An event costs the same however long it is.
class BusySketch {
public:
    static constexpr std::size_t kFewestBucketsPerRow = 512;

    /// The second is a power of two.
    BusySketch(std::size_t mostBuckets, std::size_t mostBucketsPerRow)
        : m_mostBuckets(mostBuckets), m_bucketsPerRow(mostBucketsPerRow) {}

    [[nodiscard]] std::size_t mostRows() const { return m_mostBuckets / kFewestBucketsPerRow; }
    [[nodiscard]] int level() const { return m_level; }
    /// All that room was made for.
    [[nodiscard]] const std::optional<TimeSpan>& span() const { return m_span; }

    /// Must come before the events of that span and those rows.
    void makeRoom(TimeSpan span, std::size_t rows);
    void add(std::size_t row, TimeSpan span, NameId name);
    /// Those that touch `view` and are not empty, summed to `leastLevel` if the buckets are finer.
    [[nodiscard]] std::vector<PreviewCell> cells(std::size_t row, TimeSpan view, int leastLevel) const;

private:
    struct Bucket {
        /// Less that of the events which cover it and go on to either side.
        double busyNs = 0;
        /// How many more of those it has than the bucket before.
        std::int32_t coveringChange = 0;
        std::uint32_t starts = 0;
        /// Of those that start in it.
        float longestNs = -1;
        NameId longest{};
    };
    /// A ring, so that the run can grow at either end.
    using Buckets = std::vector<Bucket>;

    static std::size_t slotOf(const Buckets& row, std::int64_t number) {
        return static_cast<std::size_t>(number) & (row.size() - 1);
    }
    /// Gives each bucket of a coarser level in turn, with all its busy time, and its number.
    template <typename Visit>
    void sum(const Buckets& row, int level, Visit visit) const;

    std::size_t m_mostBuckets;
    std::size_t m_bucketsPerRow;
    int m_level = 0;
    std::optional<TimeSpan> m_span;
    std::vector<Buckets> m_rows;
};

} // namespace wg
