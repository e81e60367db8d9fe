#include "core/index/stats_builder.h"

#include <bit>

namespace wg {
namespace {

/// Eight bins an octave.
std::uint32_t binOf(std::int64_t durationNs) {
    const auto value = static_cast<std::uint64_t>(durationNs);
    const auto shift = static_cast<std::uint32_t>(std::bit_width(value >> 4U));
    return shift * 8 + static_cast<std::uint32_t>(value >> shift);
}

bool hasDuration(EventKind kind) {
    return kind != EventKind::Mark && kind != EventKind::OpenRange;
}

} // namespace

void StatsBuilder::firstPass(const Event& event, EventId id) {
    if (!hasDuration(event.kind)) {
        return;
    }
    if (indexOf(event.name) >= m_byName.size()) {
        m_byName.resize(indexOf(event.name) + 1);
    }
    Tally& tally = m_byName[indexOf(event.name)];
    NameStats& stats = tally.stats;
    const std::int64_t durationNs = event.span.durationNs();
    const std::uint32_t bin = binOf(durationNs);
    if (stats.calls == 0 || durationNs < stats.minNs) {
        stats.minNs = durationNs;
        stats.shortest = id;
        tally.bins.insert(tally.bins.begin(), stats.calls == 0 ? 0 : tally.firstBin - bin, 0);
        tally.firstBin = bin;
    }
    if (stats.calls == 0 || durationNs > stats.maxNs) {
        stats.maxNs = durationNs;
        stats.longest = id;
        tally.bins.resize(bin - tally.firstBin + 1);
    }
    ++tally.bins[bin - tally.firstBin];
    ++stats.calls;
    stats.name = event.name;
    stats.totalNs = saturatingAdd(stats.totalNs, durationNs);
    if (isGpuWork(event.kind) && event.value > 0) {
        stats.bytes = saturatingAdd(stats.bytes, *event.value);
    }
}

void StatsBuilder::beginSecondPass() {
    for (Tally& tally : m_byName) {
        std::int64_t below = 0;
        for (std::uint32_t bin = tally.firstBin; const std::uint32_t count : std::exchange(tally.bins, {})) {
            if (below <= (tally.stats.calls - 1) / 2) {
                tally.lowMedianBin = bin;
                tally.belowMedianBin = below;
            }
            if (below <= tally.stats.calls / 2) {
                tally.highMedianBin = bin;
            }
            below += count;
            ++bin;
        }
    }
}

void StatsBuilder::secondPass(const Bar& bar) {
    if (!hasDuration(bar.kind)) {
        return;
    }
    Tally& tally = m_byName[indexOf(bar.name)];
    if (!std::exchange(tally.hasFirst, true)) {
        tally.stats.first = bar.event;
    }
    const std::uint32_t bin = binOf(bar.span.durationNs());
    if (tally.stats.calls > 2 && bin >= tally.lowMedianBin && bin <= tally.highMedianBin) {
        ++tally.nearMedian[bar.span.durationNs()];
    }
}

std::vector<NameStats> StatsBuilder::finish() {
    std::vector<NameStats> all;
    for (const Tally& tally : m_byName) {
        if (tally.stats.calls == 0) {
            continue;
        }
        std::vector<std::pair<std::int64_t, std::uint32_t>> values(tally.nearMedian.begin(), tally.nearMedian.end());
        std::ranges::sort(values);
        // With one or two calls, these are the middle values already.
        std::int64_t lowNs = tally.stats.minNs;
        std::int64_t highNs = tally.stats.maxNs;
        std::int64_t below = tally.belowMedianBin;
        for (const auto& [durationNs, count] : values) {
            lowNs = below <= (tally.stats.calls - 1) / 2 ? durationNs : lowNs;
            highNs = below <= tally.stats.calls / 2 ? durationNs : highNs;
            below += count;
        }
        all.push_back(tally.stats);
        all.back().medianNs = static_cast<double>(lowNs + highNs) / 2;
    }
    return all;
}

} // namespace wg
