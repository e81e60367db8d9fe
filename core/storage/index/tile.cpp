#include "core/storage/index/tile.h"

#include <tuple>

namespace wg {
namespace {

bool outlasts(const Bar& a, const Bar& b) {
    // Of a counter's samples the highest stands for a bucket, so that no peak is lost.
    if (a.kind == EventKind::Counter && a.reading() != b.reading()) {
        return a.reading() > b.reading();
    }
    return a.span.durationNs() != b.span.durationNs()
               ? a.span.durationNs() > b.span.durationNs()
               : std::tie(a.span.startNs, a.event) < std::tie(b.span.startNs, b.event);
}

} // namespace

ByteWriter encodeTile(const Tile& tile) {
    ByteWriter out;
    BarCodec codec;
    out.put(tile.wideBars.size());
    for (const Bar& bar : tile.wideBars) {
        codec.write(out, bar);
    }
    for (const Bucket& bucket : tile.buckets) {
        out.put(std::uint64_t{bucket.starts} << kTileShift | static_cast<std::uint64_t>(bucket.slot));
        out.put(static_cast<std::uint64_t>(bucket.busyNs));
        codec.write(out, bucket.longest);
    }
    return out;
}

Tile decodeTile(Bytes bytes, std::size_t nameCount) {
    Tile tile;
    VarintReader in(bytes);
    BarCodec codec;
    tile.wideBars.resize(in.nextBelow(kTileBuckets));
    for (Bar& bar : tile.wideBars) {
        bar = codec.read(in, nameCount);
    }
    tile.buckets.reserve(kTileBuckets);
    while (!in.atEnd()) {
        const std::uint64_t head = in.next();
        tile.buckets.push_back({static_cast<int>(head % kTileBuckets), static_cast<std::uint32_t>(head >> kTileShift),
                                static_cast<std::int64_t>(in.nextBelow(kMaxSessionNs >> kTileShift)),
                                codec.read(in, nameCount)});
    }
    return tile;
}

void TileAccumulator::merge(const Bucket& part) {
    std::optional<Bucket>& bucket = m_buckets[static_cast<std::size_t>(part.slot)];
    if (!bucket) {
        bucket = part;
        return;
    }
    bucket->starts += part.starts;
    bucket->busyNs += part.busyNs;
    if (outlasts(part.longest, bucket->longest)) {
        bucket->longest = part.longest;
    }
}

void TileAccumulator::addBar(const Bar& bar) {
    if (m_key.isWide(bar)) {
        m_wideBars.push_back(bar);
        return;
    }
    const std::int64_t lastNs = std::min(std::max(bar.span.endNs - 1, bar.span.startNs), m_span.endNs - 1);
    const auto slotAt = [this](std::int64_t ns) { return static_cast<int>((ns - m_span.startNs) >> m_key.level); };
    for (int slot = slotAt(std::max(bar.span.startNs, m_span.startNs)); slot <= slotAt(lastNs); ++slot) {
        const TimeSpan bucket = m_key.bucketSpan(slot);
        merge({slot, bar.span.startNs >= bucket.startNs ? 1U : 0U,
               std::min(bar.span.endNs, bucket.endNs) - std::max(bar.span.startNs, bucket.startNs), bar});
    }
}

void TileAccumulator::addHalf(int half, const Tile& child) {
    const std::int64_t middleNs = m_key.child(1).span().startNs;
    for (const Bar& bar : child.wideBars) {
        // A bar across the middle is in both halves.
        if (half == 0 || bar.span.startNs >= middleNs) {
            addBar(bar);
        }
    }
    for (Bucket bucket : child.buckets) {
        bucket.slot = (half * kTileBuckets + bucket.slot) / 2;
        merge(bucket);
    }
}

Tile TileAccumulator::finish() {
    Tile tile{std::move(m_wideBars), {}};
    for (const std::optional<Bucket>& bucket : m_buckets) {
        if (bucket) {
            tile.buckets.push_back(*bucket);
        }
    }
    return tile;
}

} // namespace wg
