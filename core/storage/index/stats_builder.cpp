#include "core/storage/index/stats_builder.h"

#include <bit>
#include <numeric>

namespace wg {
namespace {

/// Eight bins an octave.
std::uint32_t binOf(std::int64_t durationNs) {
    const auto value = static_cast<std::uint64_t>(durationNs);
    const auto shift = static_cast<std::uint32_t>(std::bit_width(value >> 4U));
    return shift * 8 + static_cast<std::uint32_t>(value >> shift);
}

/// The least duration of a bin.
std::int64_t floorOf(std::uint32_t bin) {
    return bin < 16 ? bin : std::int64_t{8 + bin % 8} << (bin / 8 - 1);
}

} // namespace

void StatsBuilder::firstPass(const IndexEntry& entry) {
    if (!hasDuration(entry.kind)) {
        return;
    }
    if (indexOf(entry.name) >= m_byName.size()) {
        m_byName.resize(indexOf(entry.name) + 1);
    }
    Tally& tally = m_byName[indexOf(entry.name)];
    NameStats& stats = tally.stats;
    const std::int64_t durationNs = entry.span.durationNs();
    const std::uint32_t bin = binOf(durationNs);
    if (stats.calls == 0 || durationNs < stats.minNs) {
        stats.minNs = durationNs;
        stats.shortest = entry.id;
        tally.bins.insert(tally.bins.begin(), stats.calls == 0 ? 0 : tally.firstBin - bin, 0);
        tally.firstBin = bin;
    }
    if (stats.calls == 0 || durationNs > stats.maxNs) {
        stats.maxNs = durationNs;
        stats.longest = entry.id;
        tally.bins.resize(bin - tally.firstBin + 1);
    }
    ++tally.bins[bin - tally.firstBin];
    ++stats.calls;
    stats.name = entry.name;
    stats.totalNs = saturatingAdd(stats.totalNs, durationNs);
    stats.bytes = saturatingAdd(stats.bytes, entry.amount());
}

void StatsBuilder::beginSecondPass() {
    for (Tally& tally : m_byName) {
        std::int64_t below = 0;
        std::int64_t upToNearEnd = 0;
        for (std::uint32_t bin = tally.firstBin; const std::uint32_t count : std::exchange(tally.bins, {})) {
            if (below <= (tally.stats.calls - 1) / 2) {
                tally.nearFromNs = floorOf(bin);
                tally.belowNear = below;
            }
            if (below <= tally.stats.calls / 2) {
                tally.nearToNs = floorOf(bin + 1);
                upToNearEnd = below + count;
            }
            below += count;
            ++bin;
        }
        if (const std::int64_t width = tally.nearToNs - tally.nearFromNs; width < 2 * (upToNearEnd - tally.belowNear)) {
            tally.nearCounts.resize(static_cast<std::size_t>(width));
        }
    }
}

void StatsBuilder::secondPass(const IndexEntry& entry) {
    if (!hasDuration(entry.kind)) {
        return;
    }
    Tally& tally = m_byName[indexOf(entry.name)];
    if (!std::exchange(tally.hasFirst, true)) {
        tally.stats.first = entry.id;
    }
    const std::int64_t durationNs = entry.span.durationNs();
    if (durationNs < tally.nearFromNs || durationNs >= tally.nearToNs) {
        return;
    }
    if (tally.nearCounts.empty()) {
        tally.nearValues.push_back(durationNs);
    } else {
        ++tally.nearCounts[static_cast<std::size_t>(durationNs - tally.nearFromNs)];
    }
}

void StatsBuilder::addLaunchedWork(NameId range, std::int64_t gpuNs, std::int64_t kernels) {
    m_byName.resize(std::max(m_byName.size(), indexOf(range) + 1));
    NameStats& stats = m_byName[indexOf(range)].stats;
    stats.launchedNs = saturatingAdd(stats.launchedNs, gpuNs);
    stats.launchedKernels += kernels;
}

void StatsBuilder::discountLaunchedWork(NameId range, std::int64_t gpuNs, std::int64_t kernels) {
    m_byName.resize(std::max(m_byName.size(), indexOf(range) + 1));
    Tally& tally = m_byName[indexOf(range)];
    tally.launchedTwiceNs = saturatingAdd(tally.launchedTwiceNs, gpuNs);
    tally.stats.launchedKernels -= kernels;
}

void StatsBuilder::addNestedTime(NameId outer, std::int64_t ns) {
    NameStats& stats = m_byName[indexOf(outer)].stats;
    stats.nestedNs = saturatingAdd(stats.nestedNs, ns);
}

std::vector<NameStats> StatsBuilder::finish() {
    std::vector<NameStats> all;
    for (Tally& tally : m_byName) {
        if (tally.stats.calls == 0) {
            continue;
        }
        std::ranges::sort(tally.nearValues);
        std::partial_sum(tally.nearCounts.begin(), tally.nearCounts.end(), tally.nearCounts.begin());
        const auto durationAt = [&tally](std::int64_t rank) {
            const auto nearRank = static_cast<std::uint32_t>(rank - tally.belowNear);
            return tally.nearCounts.empty() ? tally.nearValues[nearRank]
                                            : tally.nearFromNs + (std::ranges::upper_bound(tally.nearCounts, nearRank) -
                                                                  tally.nearCounts.begin());
        };
        all.push_back(tally.stats);
        all.back().launchedNs -= tally.launchedTwiceNs;
        all.back().medianNs =
            static_cast<double>(durationAt((tally.stats.calls - 1) / 2) + durationAt(tally.stats.calls / 2)) / 2;
    }
    return all;
}

} // namespace wg
