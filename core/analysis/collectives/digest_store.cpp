#include "core/analysis/collectives/digest_store.h"

namespace wg::collectives {
namespace {

/// Lists every field once, for both writing and reading.
template <typename Codec, typename OneRank>
void transferRank(Codec& codec, OneRank& rank) {
    codec(rank.givenNumber, rank.pid, rank.device, rank.host, rank.isOnMachineClock, rank.clockOffsetNs,
          rank.computeNs);
    codec.list(rank.channels, [&](auto& each) {
        codec(each.key, each.name, each.lane, each.size, each.peer, each.tag, each.isOnGpu, each.isInBackground);
    });
    codec.list(rank.calls, [&](auto& each) {
        codec(each.arrivalNs, each.span, each.computeBeforeNs, each.hiddenNs, each.bytes, each.sequence, each.channel,
              each.event, each.track, each.op, each.areBytesPerRank);
    });
    codec.list(rank.traces, [&](auto& trace) {
        codec(trace.file, trace.process, trace.originNs, trace.span);
        codec.list(trace.edgesNs, std::ref(codec));
        codec.list(trace.activities, [&](auto& each) {
            codec(each.kind, each.place.function, each.place.file, each.place.line, each.place.module,
                  each.place.language, each.launcher);
            codec.list(each.timesNs, std::ref(codec));
        });
    });
}

template <typename Codec, typename All>
void transferDigests(Codec& codec, All& all) {
    codec.list(all.warnings, std::ref(codec));
    codec.list(all.digests, [&](auto& digest) {
        codec(digest.wallNs, digest.epochStartNs, digest.originNs, digest.isSimulated);
        codec.list(digest.steps, std::ref(codec));
        codec.list(digest.ranks, [&](auto& rank) { transferRank(codec, rank); });
    });
}

struct DigestWriter {
    ByteWriter out;

    void operator()(const auto&... values) { (put(values), ...); }
    void list(const auto& items, auto write) {
        out.put(items.size());
        std::ranges::for_each(items, write);
    }

    void put(auto number) { out.put(zigzag(static_cast<std::int64_t>(number))); }
    void put(float number) { out.put(std::bit_cast<std::uint32_t>(number)); }
    void put(TimeSpan span) { (*this)(span.startNs, span.durationNs()); }
    void put(MaybeInt number) { (*this)(number.has_value(), number.value_or(0)); }
    void put(const std::string& text) { out.putText(text); }
};

struct DigestReader {
    VarintReader in;

    void operator()(auto&... values) { (take(values), ...); }
    void list(auto& items, auto read) {
        for (std::uint64_t count = in.next(); count > 0; --count) {
            items.push_back({});
            read(items.back());
        }
        items.shrink_to_fit();
    }

    template <typename Number>
    void take(Number& number) {
        number = static_cast<Number>(unzigzag(in.next()));
    }
    void take(float& number) { number = std::bit_cast<float>(static_cast<std::uint32_t>(in.next())); }
    void take(TimeSpan& span) {
        (*this)(span.startNs, span.endNs);
        span.endNs += span.startNs;
    }
    void take(MaybeInt& number) {
        bool isKnown = false;
        std::int64_t value = 0;
        (*this)(isKnown, value);
        number = isKnown ? MaybeInt(value) : std::nullopt;
    }
    void take(std::string& text) { text = in.nextText(); }
};

} // namespace

ByteWriter encode(const JobDigests& all) {
    DigestWriter writer;
    transferDigests(writer, all);
    return std::move(writer.out);
}

JobDigests decodeDigests(Bytes bytes) {
    JobDigests all;
    DigestReader reader{VarintReader(bytes)};
    transferDigests(reader, all);
    return all;
}

} // namespace wg::collectives
