#include "core/storage/preview/import_preview.h"

#include <unordered_map>

namespace wg {
namespace {

constexpr std::size_t kMostPreviewedParts = 32;
/// 6 MiB, which the parts share as long as each has enough for 64 rows.
constexpr std::size_t kSketchBuckets = std::size_t{1} << 18U;
constexpr std::size_t kFewestBucketsPerPart = 64 * BusySketch::kFewestBucketsPerRow;
constexpr std::size_t kMostBucketsPerRow = 16'384;
constexpr std::size_t kMostNameBytes = std::size_t{4} << 20U;
constexpr std::size_t kChunksBetweenDescriptions = 64;
/// A picture reads no more than these back from the log.
constexpr std::int64_t kMostCloseUpEvents = 2'000'000;
/// A view of most of the run gains little by that, and is drawn again and again.
constexpr std::int64_t kMostOverviewEvents = 50'000;

std::size_t bucketsPerPart(std::size_t parts) {
    return std::max(kSketchBuckets / parts, kFewestBucketsPerPart);
}

TimeSpan shiftedBy(TimeSpan span, std::int64_t shiftNs) {
    return {span.startNs + shiftNs, span.endNs + shiftNs};
}

/// Moves a part's rows to the picture's times and names.
void addToPicture(std::vector<PreviewRow> rows, std::int64_t shiftNs, std::span<const Name> names,
                  PreviewPicture& picture) {
    std::ranges::sort(rows, comesAbove);
    std::unordered_map<NameId, NameId> copies;
    for (PreviewRow& row : rows) {
        for (PreviewCell& cell : row.cells) {
            const auto [copy, isNew] = copies.try_emplace(cell.name, static_cast<NameId>(picture.names.size()));
            if (isNew) {
                picture.names.push_back(indexOf(cell.name) < names.size() ? names[indexOf(cell.name)]
                                                                          : Name{.kind = row.kind});
            }
            cell.name = copy->second;
            cell.span = shiftedBy(cell.span, shiftNs);
        }
        picture.rows.push_back(std::move(row));
    }
}

} // namespace

ImportPreview::Part::Part(std::size_t mostBuckets) : sketch(mostBuckets, kMostBucketsPerRow), rows(sketch.mostRows()) {}

void ImportPreview::Part::describe(const Catalog& catalog) {
    rows.describe(catalog);
    // The writer warns of untimed records only at the end.
    hasWarnings = catalog.info.untimed > 0 ||
                  std::ranges::count(catalog.diagnostics, Severity::Warning, &Diagnostic::severity) > 0;
    const MaybeInt toEpochNs = catalog.info.clockToEpochNs;
    clockToEpochNs = toEpochNs > -kMaxSessionNs && toEpochNs < kMaxSessionNs ? toEpochNs : std::nullopt;
}

bool ImportPreview::expectParts(std::size_t parts) {
    const std::scoped_lock lock(m_mutex);
    m_expectedParts = parts;
    return parts <= kMostPreviewedParts;
}

void ImportPreview::beginPart(const std::filesystem::path& scratchFolder) {
    const std::scoped_lock lock(m_mutex);
    if (!m_log) {
        m_log.emplace(scratchFolder);
    }
    m_parts.push_back(std::make_shared<Part>(bucketsPerPart(m_expectedParts)));
}

void ImportPreview::dropPart() {
    const std::scoped_lock lock(m_mutex);
    m_parts.pop_back();
    m_hasDroppedPart = true;
}

void ImportPreview::copyNewNames(const Catalog& catalog) {
    std::vector<Name>& names = m_parts.back()->names;
    while (names.size() < catalog.names.size() && m_nameBytes < kMostNameBytes) {
        const Name& name = catalog.names[names.size()];
        names.push_back({.kind = name.kind, .full = name.full, .meaning = name.meaning});
        m_nameBytes += sizeof(Name) + name.full.size();
    }
}

EventLog::Chunk ImportPreview::add(std::span<const Event> events, const Catalog& catalog, std::int64_t baseNs) {
    if (events.empty()) {
        return {};
    }
    const EventLog::Chunk chunk = m_log->append(events);
    const std::scoped_lock lock(m_mutex);
    Part& part = *m_parts.back();
    const std::size_t rowsBefore = part.rows.size();
    for (const Event& event : events) {
        part.rows.admit(event, catalog);
    }
    part.sketch.makeRoom(chunk.span, part.rows.size());
    for (const Event& event : events) {
        if (const std::optional<std::size_t> row = part.rows.rowOf(event)) {
            part.sketch.add(*row, event.span, event.name);
        } else {
            ++part.eventsLeftOut;
        }
    }
    part.events += chunk.events;
    part.baseNs = baseNs;
    part.chunks.push_back(chunk);
    copyNewNames(catalog);
    if (part.rows.size() > rowsBefore || part.chunks.size() % kChunksBetweenDescriptions == 0) {
        part.describe(catalog);
    }
    return chunk;
}

void ImportPreview::describe(const Catalog& catalog) {
    const std::scoped_lock lock(m_mutex);
    m_parts.back()->describe(catalog);
}

void ImportPreview::markWhole() {
    {
        const std::scoped_lock lock(m_mutex);
        m_isWhole = true;
    }
    if (m_onWhole) {
        m_onWhole(status());
    }
}

/// As `mergeSessions` will: by the time of day, at the start without one, and by their raw times if none has one.
std::vector<ImportPreview::PlacedPart> ImportPreview::placeParts() const {
    const auto rawStartOf = [](const Part& part) { return part.baseNs + part.sketch.span()->startNs; };
    std::vector<PlacedPart> placed;
    MaybeInt earliestEpochNs;
    for (const std::shared_ptr<Part>& part : m_parts) {
        if (part->events == 0) {
            continue;
        }
        placed.push_back({part});
        if (part->clockToEpochNs) {
            const std::int64_t epochNs = rawStartOf(*part) + *part->clockToEpochNs;
            earliestEpochNs = std::min(earliestEpochNs.value_or(epochNs), epochNs);
        }
    }
    const auto startOf = [&](const PlacedPart& each) {
        const Part& part = *each.part;
        const std::int64_t startNs =
            part.clockToEpochNs ? rawStartOf(part) + *part.clockToEpochNs : earliestEpochNs.value_or(rawStartOf(part));
        // A file's clock may be absurd.
        return std::clamp(startNs, -kMaxSessionNs / 2, kMaxSessionNs);
    };
    const std::int64_t originNs = placed.empty() ? 0 : startOf(std::ranges::min(placed, {}, startOf));
    for (PlacedPart& each : placed) {
        const TimeSpan span = *each.part->sketch.span();
        each.shiftNs = std::min(startOf(each) - originNs, kMaxSessionNs - 1 - span.durationNs()) - span.startNs;
    }
    return placed;
}

PreviewStatus ImportPreview::statusOf(std::span<const PlacedPart> parts) const {
    PreviewStatus status{
        .hasWarnings = m_hasDroppedPart, .isWhole = m_isWhole, .anchorNs = parts.empty() ? 0 : parts.front().shiftNs};
    for (const auto& [part, shiftNs] : parts) {
        status.events += part->events;
        status.eventsLeftOut += part->eventsLeftOut;
        status.hasWarnings = status.hasWarnings || part->hasWarnings;
        status.wallNs = std::max(status.wallNs, part->sketch.span()->endNs + shiftNs);
    }
    return status;
}

PreviewStatus ImportPreview::status() const {
    const std::scoped_lock lock(m_mutex);
    return statusOf(placeParts());
}

std::vector<PreviewRow> ImportPreview::drawPart(const Part& part, TimeSpan view, int level, std::size_t parts) const {
    std::unique_lock lock(m_mutex);
    std::vector<EventLog::Chunk> chunks;
    std::int64_t events = 0;
    const bool isZoomedIn = view.durationNs() < part.sketch.span()->durationNs() / 2;
    const std::int64_t mostEvents =
        (isZoomedIn ? kMostCloseUpEvents : kMostOverviewEvents) / static_cast<std::int64_t>(parts);
    const bool isSketchCoarse = part.sketch.level() > level;
    for (auto chunk = part.chunks.begin(); isSketchCoarse && chunk != part.chunks.end() && events <= mostEvents;
         ++chunk) {
        // Its last event may be an instant.
        if (chunk->span.startNs < view.endNs && chunk->span.endNs >= view.startNs) {
            chunks.push_back(*chunk);
            events += chunk->events;
        }
    }
    if (isSketchCoarse && events <= mostEvents) {
        const CloseUp closeUp{view, level, std::move(chunks), part.rows, bucketsPerPart(m_expectedParts)};
        lock.unlock();
        return closeUp.draw(*m_log);
    }
    std::vector<PreviewRow> rows = part.rows.rows();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].cells = part.sketch.cells(row, view, level);
    }
    return rows;
}

PreviewPicture ImportPreview::picture(std::optional<TimeSpan> view, int widthPx) const {
    std::unique_lock lock(m_mutex);
    const std::vector<PlacedPart> parts = placeParts();
    PreviewPicture picture{.status = statusOf(parts)};
    lock.unlock();
    const auto inRun = [&status = picture.status](std::int64_t sinceAnchorNs) {
        return std::clamp(sinceAnchorNs, -status.anchorNs, status.wallNs + 1 - status.anchorNs) + status.anchorNs;
    };
    picture.span = view ? TimeSpan{inRun(view->startNs), inRun(view->endNs)} : TimeSpan{0, picture.status.wallNs + 1};
    // Cells are between one and two pixels wide.
    constexpr int kFewestColumns = 16;
    const auto nsPerPx = static_cast<std::uint64_t>(picture.span.durationNs() / std::max(widthPx, kFewestColumns));
    const auto level = static_cast<int>(std::bit_width(nsPerPx));
    for (const auto& [part, shiftNs] : parts) {
        std::vector<PreviewRow> rows = drawPart(*part, shiftedBy(picture.span, -shiftNs), level, parts.size());
        lock.lock();
        addToPicture(std::move(rows), shiftNs, part->names, picture);
        lock.unlock();
    }
    return picture;
}

} // namespace wg
