#include "core/storage/preview/busy_sketch.h"

#include <cmath>
#include <utility>

namespace wg {

template <typename Visit>
void BusySketch::sum(const Buckets& row, int level, Visit visit) const {
    const int shift = level - m_level;
    const double widthNs = std::ldexp(1.0, m_level);
    const std::int64_t last = m_span->endNs >> m_level;
    std::int64_t covering = 0;
    Bucket total;
    for (std::int64_t number = m_span->startNs >> m_level; number <= last; ++number) {
        const Bucket& bucket = row[slotOf(row, number)];
        covering += bucket.coveringChange;
        total.busyNs += bucket.busyNs + static_cast<double>(covering) * widthNs;
        total.starts += bucket.starts;
        if (bucket.longestNs > total.longestNs) {
            total.longestNs = bucket.longestNs;
            total.longest = bucket.longest;
        }
        if (number == last || (number + 1) >> shift != number >> shift) {
            visit(std::exchange(total, {}), number >> shift);
        }
    }
}

void BusySketch::makeRoom(TimeSpan span, std::size_t rows) {
    const TimeSpan whole = span.united(m_span.value_or(span));
    const std::size_t buckets =
        std::min(m_bucketsPerRow, std::bit_floor(m_mostBuckets / std::max<std::size_t>(rows, 1)));
    int level = m_level;
    while (std::cmp_greater_equal((whole.endNs >> level) - (whole.startNs >> level), buckets)) {
        ++level;
    }
    if (level != m_level || buckets != m_bucketsPerRow) {
        for (Buckets& row : m_rows) {
            Buckets coarser(buckets);
            sum(row, level,
                [&](const Bucket& bucket, std::int64_t number) { coarser[slotOf(coarser, number)] = bucket; });
            row = std::move(coarser);
        }
    }
    m_level = level;
    m_bucketsPerRow = buckets;
    m_span = whole;
    while (m_rows.size() < rows) {
        m_rows.emplace_back(buckets);
    }
}

void BusySketch::add(std::size_t row, TimeSpan span, NameId name) {
    Buckets& buckets = m_rows[row];
    const std::int64_t first = span.startNs >> m_level;
    const std::int64_t last = span.endNs >> m_level;
    Bucket& start = buckets[slotOf(buckets, first)];
    ++start.starts;
    if (const auto durationNs = static_cast<float>(span.durationNs()); durationNs > start.longestNs) {
        start.longestNs = durationNs;
        start.longest = name;
    }
    if (first == last) {
        start.busyNs += static_cast<double>(span.durationNs());
        return;
    }
    start.busyNs += static_cast<double>(((first + 1) << m_level) - span.startNs);
    ++buckets[slotOf(buckets, first + 1)].coveringChange;
    Bucket& end = buckets[slotOf(buckets, last)];
    --end.coveringChange;
    end.busyNs += static_cast<double>(span.endNs - (last << m_level));
}

std::vector<PreviewCell> BusySketch::cells(std::size_t row, TimeSpan view, int leastLevel) const {
    const int level = std::max(m_level, leastLevel);
    const double widthNs = std::ldexp(1.0, level);
    std::vector<PreviewCell> cells;
    // A long event also names the buckets that it goes on through, counted from the end of its first.
    Bucket longest;
    double remainingNs = 0;
    sum(m_rows[row], level, [&](const Bucket& bucket, std::int64_t number) {
        if (bucket.starts > 0 && (remainingNs <= widthNs || bucket.longestNs > longest.longestNs)) {
            longest = bucket;
            remainingNs = bucket.longestNs;
        } else {
            remainingNs -= widthNs;
        }
        const TimeSpan span{std::max(number << level, m_span->startNs), std::min((number + 1) << level, m_span->endNs)};
        if ((bucket.starts > 0 || bucket.busyNs > 0) && span.touches(view)) {
            const double depth = bucket.busyNs / static_cast<double>(std::max<std::int64_t>(span.durationNs(), 1));
            cells.push_back(
                {.span = span, .depth = static_cast<float>(depth), .starts = bucket.starts, .name = longest.longest});
        }
    });
    return cells;
}

} // namespace wg
