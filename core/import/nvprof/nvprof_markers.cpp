#include "core/import/nvprof/nvprof_markers.h"

#include "core/import/common/cupti_columns.h"
#include "core/import/common/range_matcher.h"

#include <cstring>

namespace wg {
namespace {

enum class PayloadType : std::uint8_t { None, Real, Unsigned, Signed };

/// A row of MARKER_DATA.
struct MarkerData {
    std::uint64_t payloadBits = 0;
    std::uint32_t marker = 0;
    std::uint32_t argb = 0;
    std::uint32_t category = 0;
    bool hasArgb = false;
    PayloadType payloadType = PayloadType::None;
};

/// `kind` is a `CUpti_MetricValueKind`.
PayloadType payloadTypeOf(std::int64_t kind) {
    constexpr std::int64_t kDouble = 0;
    constexpr std::int64_t kUnsigned = 1;
    constexpr std::int64_t kSigned = 4;
    switch (kind) {
    case kDouble: return PayloadType::Real;
    case kUnsigned: return PayloadType::Unsigned;
    case kSigned: return PayloadType::Signed;
    default: return PayloadType::None;
    }
}

/// CUPTI has no kind for "no payload", so a zero is believed only if the file has other values of its type.
void dropBlankPayloads(std::vector<MarkerData>& all) {
    std::set<PayloadType> usedTypes;
    for (const MarkerData& data : all) {
        if (data.payloadBits != 0) {
            usedTypes.insert(data.payloadType);
        }
    }
    for (MarkerData& data : all) {
        if (!usedTypes.contains(data.payloadType)) {
            data.payloadType = PayloadType::None;
        }
    }
}

/// Sorted by marker: 24 bytes each, where a hash map would need three times that.
std::vector<MarkerData> readMarkerData(NvprofImport& job) {
    constexpr std::int64_t kHasArgb = 2;
    ForeignTable table = job.file.table("MARKER_DATA");
    const Column flags = table.column("flags");
    const Column id = table.column("id");
    const Column colour = table.column("color");
    const Column category = table.column("category");
    const Column payloadKind = table.column("payloadKind");
    const Column payload = table.column("payload");
    std::vector<MarkerData> all;
    job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
        MarkerData data{.marker = row.uint32(id),
                        .argb = row.uint32(colour),
                        .category = row.uint32(category),
                        .hasArgb = (row.integer(flags) & kHasArgb) != 0};
        if (const Bytes bytes = row.blob(payload); bytes.size() == sizeof data.payloadBits) {
            std::memcpy(&data.payloadBits, bytes.data(), bytes.size());
            data.payloadType = payloadTypeOf(row.integer(payloadKind));
        }
        if (data.hasArgb || data.category != 0 || data.payloadType != PayloadType::None) {
            all.push_back(data);
        }
    });
    dropBlankPayloads(all);
    std::ranges::sort(all, {}, &MarkerData::marker);
    return all;
}

void applyMarkerData(const MarkerData& data, BegunRange& marker) {
    if (data.hasArgb) {
        marker.event.value = data.argb;
    }
    // The file does not hold the names of categories.
    if (data.category != 0) {
        marker.arguments.add("category", std::int64_t{data.category});
    }
    switch (data.payloadType) {
    case PayloadType::None: break;
    case PayloadType::Real: marker.arguments.add("payload", std::bit_cast<double>(data.payloadBits)); break;
    case PayloadType::Unsigned: addUnsignedArgument(marker.arguments, "payload", data.payloadBits); break;
    case PayloadType::Signed: marker.arguments.add("payload", std::bit_cast<std::int64_t>(data.payloadBits)); break;
    }
}

} // namespace

void readNvprofMarkers(NvprofImport& job) {
    constexpr std::int64_t kInstant = 1;
    constexpr std::int64_t kStart = 2;
    constexpr std::int64_t kEnd = 4;
    const std::vector<MarkerData> allData = readMarkerData(job);
    ForeignTable table = job.file.table("MARKER");
    const Column flagBits = table.column("flags");
    const Column timestamp = table.column("timestamp");
    const Column id = table.column("id");
    const ObjectColumns object(table);
    const Column name = table.column("name");
    const Column domain = table.column("domain");

    std::map<std::pair<MaybeInt, std::int64_t>, TrackId> tracks;
    const auto trackOf = [&](const ForeignRow& row) {
        const MaybeInt thread = object.read(row).thread;
        const auto [track, isNew] = tracks.try_emplace({thread, row.integer(domain)});
        if (isNew) {
            track->second = job.events.threadTrack(thread, job.file.text(row.integer(domain)));
        }
        return track->second;
    };
    const auto begin = [&](const ForeignRow& row, EventKind kind, std::int64_t timeNs) {
        BegunRange marker{.event = {.kind = kind, .span = {timeNs, timeNs}, .track = trackOf(row)}};
        marker.event.name = job.names.annotation(kind, row.maybeInteger(name), marker.arguments);
        const auto data = std::ranges::lower_bound(allData, row.uint32(id), {}, &MarkerData::marker);
        if (data != allData.end() && data->marker == row.uint32(id)) {
            applyMarkerData(*data, marker);
        }
        return marker;
    };

    RangeMatcher ranges(job.writer);
    job.rows.forEach(table, [&](const ForeignRow& row) {
        const std::int64_t flags = row.integer(flagBits);
        const std::int64_t timeNs = row.integer(timestamp);
        const auto rangeId = static_cast<std::uint64_t>(row.integer(id));
        const EventKind kind = (flags & kInstant) != 0 ? EventKind::Mark : EventKind::Range;
        if (timeNs <= 0) {
            job.writer.addUntimed(kind);
        } else if ((flags & kEnd) != 0) {
            ranges.end(rangeId, {.ns = timeNs});
        } else if (kind == EventKind::Mark) {
            const BegunRange mark = begin(row, kind, timeNs);
            job.writer.add(mark.event, mark.arguments);
        } else if ((flags & kStart) != 0) {
            ranges.start(rangeId, begin(row, kind, timeNs));
        }
    });
    ranges.finish(job.writer.lastEndNs().value_or(0));
}

} // namespace wg
