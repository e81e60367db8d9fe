#include "core/output/page/picture_rows.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/timeline/lane_raster.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

namespace wg::page {
namespace {

using RowIds = std::vector<RowId>;

constexpr std::size_t kMostGpus = 16;
/// With more than these, a GPU gets only its kernels and its larger copies.
constexpr std::size_t kMostDetailedGpus = 2;
constexpr std::size_t kMostThreads = 2;
/// These bound the work. Only the busiest threads and rows, and the first lanes, are read.
constexpr std::size_t kMostReadThreads = 12;
constexpr std::size_t kMostRowsOfAKind = 3;
constexpr std::uint32_t kMostReadLanes = 64;

struct RowChoice {
    RowKind kind = RowKind::Ranges;
    std::size_t mostLanes = 1;
    /// Of the picture's width. A row that is busy for less is left out.
    double leastShare = 0;
};

constexpr auto kGpuRows = std::to_array<RowChoice>(
    {{RowKind::GpuRanges, 2}, {RowKind::Compute, 4}, {RowKind::Transfers, 1}, {RowKind::UnifiedMemory, 1}});
constexpr auto kBriefGpuRows = std::to_array<RowChoice>({{RowKind::Compute, 2}, {RowKind::Transfers, 1, 0.01}});
/// From the outermost to the innermost.
constexpr auto kThreadRows = std::to_array<RowChoice>({{RowKind::Ranges, 3},
                                                       {RowKind::Python, 4},
                                                       {RowKind::Operators, 2},
                                                       {RowKind::CpuSamples, 1},
                                                       {RowKind::LibraryCalls, 1},
                                                       {RowKind::RuntimeApi, 1},
                                                       {RowKind::DriverApi, 1}});

struct Gpu {
    TrackId track{};
    RowIds rows;
    const bottlenecks::DeviceTime* time = nullptr;
};

/// The rank that the others wait for spends the least time in collectives. Without those, the idlest GPU comes first.
std::pair<std::int64_t, std::int64_t> orderOfInterest(const Gpu& gpu) {
    if (gpu.time == nullptr) {
        return {kMaxSessionNs, 0};
    }
    const bottlenecks::Breakdown& parts = gpu.time->focusBreakdown;
    const std::int64_t computeNs = parts[indexOf(bottlenecks::Cause::Compute)];
    const std::int64_t communicationNs = parts[indexOf(bottlenecks::Cause::Communication)];
    const bool hasWork = computeNs + communicationNs > 0;
    return {hasWork ? communicationNs : kMaxSessionNs, computeNs};
}

double busyPxOf(const PictureLane& lane) {
    double busyPx = 0;
    std::ranges::for_each(lane.bars, [&](const PictureBar& bar) { busyPx += bar.rightPx - bar.leftPx; });
    std::ranges::for_each(lane.pixels,
                          [&](const CrowdedPixel& pixel) { busyPx += static_cast<double>(pixel.busyShare); });
    return busyPx;
}

class RowChooser {
public:
    RowChooser(SessionReader& reader, const bottlenecks::Analysis* analysis, const Viewport& viewport, TimeSpan span)
        : m_reader(reader), m_session(reader.session()), m_catalog(m_session.catalog), m_analysis(analysis),
          m_viewport(viewport), m_span(span),
          m_subject(analysis != nullptr && !analysis->findings.empty() ? analysis->findings.front().name
                                                                       : std::nullopt) {}

    PictureRows choose() {
        std::vector<Gpu> gpus = gpusWithWork();
        std::ranges::stable_sort(gpus, {}, orderOfInterest);
        const std::optional<ProcessId> process =
            gpus.empty() ? std::nullopt : std::optional(m_catalog.track(gpus.front().track).process);
        PictureRows picture{.hiddenGpus = gpus.size() - std::min(gpus.size(), kMostGpus)};
        gpus.resize(gpus.size() - picture.hiddenGpus);
        std::ranges::sort(gpus, {}, [this](const Gpu& gpu) {
            const Track& track = m_catalog.track(gpu.track);
            return std::tuple(m_catalog.process(track.process).rank, track.process, track.device);
        });
        for (const Gpu& gpu : gpus) {
            const Track& track = m_catalog.track(gpu.track);
            const std::string model = m_catalog.device(track.process, track.device).name;
            picture.groups.push_back(
                {.title = bottlenecks::deviceTitle(m_catalog, gpu.track) + (model.empty() ? "" : " · " + model),
                 .track = gpu.track,
                 .isGpu = true,
                 .idle = idleColumnsOf(gpu),
                 .rows =
                     gpus.size() > kMostDetailedGpus ? rowsOf(gpu.rows, kBriefGpuRows) : rowsOf(gpu.rows, kGpuRows)});
        }
        std::ranges::move(threadsOf(process), std::back_inserter(picture.groups));
        return picture;
    }

private:
    [[nodiscard]] const Row& rowOf(RowId id) const { return m_session.index.row(id); }
    [[nodiscard]] const Track& trackOf(RowId id) const { return m_catalog.track(rowOf(id).track); }

    /// The rows of each GPU or thread, as `number` says.
    [[nodiscard]] std::map<ScopedId, RowIds> rowsBy(MaybeInt Track::*number) const {
        std::map<ScopedId, RowIds> rows;
        for (std::size_t index = 0; index < m_session.index.rows.size(); ++index) {
            const auto id = static_cast<RowId>(index);
            if (const Track& track = trackOf(id); track.*number) {
                rows[{track.process, *(track.*number)}].push_back(id);
            }
        }
        return rows;
    }

    [[nodiscard]] std::vector<Gpu> gpusWithWork() const {
        std::map<ScopedId, const bottlenecks::DeviceTime*> times;
        if (m_analysis != nullptr) {
            for (const bottlenecks::DeviceTime& time : m_analysis->devices) {
                const Track& track = m_catalog.track(time.track);
                times[{track.process, track.device.value_or(0)}] = &time;
            }
        }
        std::vector<Gpu> gpus;
        for (const auto& [id, rows] : rowsBy(&Track::device)) {
            if (std::ranges::any_of(rows, [this](RowId row) { return rowOf(row).kind == RowKind::DeviceBusy; })) {
                gpus.push_back({.track = rowOf(rows.front()).track, .rows = rows, .time = times[id]});
            }
        }
        return gpus;
    }

    /// The thread that the first finding is about comes first, then those that do most in view.
    std::vector<PictureGroup> threadsOf(std::optional<ProcessId> process) {
        std::vector<RowIds> threads;
        for (const auto& [id, rows] : rowsBy(&Track::thread)) {
            const bool isInView = std::ranges::any_of(rows, [&](RowId row) { return rowOf(row).span.touches(m_span); });
            if (isInView && id.first == process.value_or(id.first)) {
                threads.push_back(rows);
            }
        }
        std::ranges::stable_sort(threads, std::greater(), [this](const RowIds& rows) { return tracedEventsIn(rows); });
        std::vector<PictureGroup> groups;
        for (const RowIds& rows : threads | std::views::take(kMostReadThreads)) {
            // The driver's own threads are only sampled, and are in every recording.
            if (tracedEventsIn(rows) == 0 && !groups.empty()) {
                break;
            }
            PictureGroup group{.title = threadTitle(trackOf(rows.front())),
                               .track = rowOf(rows.front()).track,
                               .rows = rowsOf(rows, kThreadRows)};
            if (!group.rows.empty()) {
                groups.push_back(std::move(group));
            }
        }
        std::ranges::stable_sort(groups, std::greater(), [this](const PictureGroup& group) { return weightOf(group); });
        groups.resize(std::min(groups.size(), kMostThreads));
        // A watchdog's or the driver's thread tells nothing.
        while (groups.size() > 1 && weightOf(groups.back()).second * 4 < weightOf(groups.front()).second) {
            groups.pop_back();
        }
        return groups;
    }

    [[nodiscard]] std::int64_t tracedEventsIn(const RowIds& rows) const {
        return std::transform_reduce(rows.begin(), rows.end(), std::int64_t{0}, std::plus(), [this](RowId id) {
            return rowOf(id).kind == RowKind::CpuSamples ? 0 : rowOf(id).bars;
        });
    }

    [[nodiscard]] std::pair<bool, std::size_t> weightOf(const PictureGroup& group) const {
        bool hasSubject = false;
        std::size_t shapes = 0;
        for (const PictureRow& row : group.rows) {
            for (const PictureLane& lane : row.lanes) {
                hasSubject = hasSubject || showsSubject(lane);
                shapes += lane.bars.size() + lane.pixels.size();
            }
        }
        return {hasSubject, shapes};
    }

    [[nodiscard]] bool showsSubject(const PictureLane& lane) const {
        return std::ranges::any_of(lane.bars, [this](const PictureBar& each) { return each.bar.name == m_subject; });
    }

    [[nodiscard]] std::string threadTitle(const Track& track) const {
        const Process& process = m_catalog.process(track.process);
        std::string owner;
        if (m_session.tracedProcessCount() > 1) {
            owner =
                process.rank ? fmt::format(" of rank {}", *process.rank) : fmt::format(" of process {}", process.key);
        }
        const std::string name = m_catalog.threadName(track.process, track.thread);
        // A thread that its source knew only by a word has a negative number of ours.
        return fmt::format("Host thread{}{}{}", track.thread < 0 ? "" : fmt::format(" {}", *track.thread), owner,
                           name.empty() ? "" : " · " + name);
    }

    std::vector<PictureRow> rowsOf(RowIds ids, std::span<const RowChoice> choices) {
        std::ranges::stable_sort(ids, std::greater(), [this](RowId id) { return rowOf(id).totalNs; });
        std::vector<PictureRow> rows;
        for (const RowChoice choice : choices) {
            const auto isWanted = [&](RowId id) {
                return rowOf(id).kind == choice.kind && rowOf(id).span.touches(m_span);
            };
            for (const RowId id : ids | std::views::filter(isWanted) | std::views::take(kMostRowsOfAKind)) {
                if (PictureRow row = read(id, choice.mostLanes);
                    !row.lanes.empty() && busyPxOf(row.lanes.front()) >= choice.leastShare * m_viewport.widthPx()) {
                    rows.push_back(std::move(row));
                }
            }
        }
        return rows;
    }

    [[nodiscard]] std::string rowTitle(RowId id) const {
        const RowTraits& traits = traitsOf(rowOf(id).kind);
        if (traits.scope == RowScope::Name) {
            return m_catalog.name(rowOf(id).name).brief;
        }
        const std::string& domain = trackOf(id).domain;
        return std::string(traits.kind == RowKind::Compute ? "Kernels" : traits.title) +
               (traits.scope == RowScope::Track && !domain.empty() ? " · " + domain : "");
    }

    PictureRow read(RowId id, std::size_t mostLanes) {
        std::vector<PictureLane> lanes;
        for (std::uint32_t number = 0; number < std::min(rowOf(id).lanes, kMostReadLanes); ++number) {
            if (PictureLane lane = read({id, number}); !lane.bars.empty() || !lane.pixels.empty()) {
                lanes.push_back(std::move(lane));
            }
        }
        const std::size_t shown = std::min(lanes.size(), mostLanes);
        const bool isNested = !trackOf(id).device || rowOf(id).kind == RowKind::GpuRanges;
        const auto first = lanes.begin() + (isNested ? firstLevelToShow(lanes, shown) : 0);
        return {.title = rowTitle(id),
                .lanes = {first, first + static_cast<std::ptrdiff_t>(shown)},
                .hiddenLanes = lanes.size() - shown};
    }

    /// The outer levels of a stack are one bar each, and tell nothing. The first finding's level stays in sight.
    [[nodiscard]] std::ptrdiff_t firstLevelToShow(const std::vector<PictureLane>& lanes, std::size_t shown) const {
        const auto isOneBar = [this](const PictureLane& lane) {
            return std::ranges::any_of(lane.bars, [this](const PictureBar& each) {
                return shareOf(each.bar.span.overlapNs(m_span), m_span.durationNs()) > 0.9;
            });
        };
        const auto count = static_cast<std::ptrdiff_t>(shown);
        std::ptrdiff_t first = std::ranges::find_if_not(lanes, isOneBar) - lanes.begin();
        if (const auto subject = std::ranges::find_if(lanes, [this](const auto& lane) { return showsSubject(lane); });
            subject != lanes.end()) {
            const std::ptrdiff_t level = subject - lanes.begin();
            first = std::clamp(first, level - count / 2, level);
        }
        return std::clamp<std::ptrdiff_t>(first, 0, std::ssize(lanes) - count);
    }

    /// The raster points into `tiles`.
    LaneRaster rasterise(LaneId id, std::deque<Tile>& tiles) {
        LaneRaster raster;
        raster.reset(m_viewport);
        const auto [firstTile, lastTile] = tilesOf(m_span, m_viewport.level());
        for (std::int64_t index = firstTile; index <= lastTile; ++index) {
            const TileKey key{id, m_viewport.level(), index};
            raster.add(key, tiles.emplace_back(m_reader.tile(key)),
                       {std::max(key.span().startNs, m_span.startNs), std::min(key.span().endNs, m_span.endNs)});
        }
        return raster;
    }

    std::vector<IdleColumn> idleColumnsOf(const Gpu& gpu) {
        if (gpu.time == nullptr) {
            return {};
        }
        const RowId busy =
            *std::ranges::find(gpu.rows, RowKind::DeviceBusy, [this](RowId id) { return rowOf(id).kind; });
        std::vector<IdleColumn> columns = idleColumns(gpu.time->gaps, m_viewport);
        std::deque<Tile> tiles;
        sharpenMergedGaps(columns, rasterise({busy, 0}, tiles).columns());
        return columns;
    }

    PictureLane read(LaneId id) {
        std::deque<Tile> tiles;
        const LaneRaster raster = rasterise(id, tiles);
        PictureLane lane;
        for (const WideBar& wide : raster.wideBars()) {
            lane.bars.push_back({.bar = *wide.bar, .leftPx = wide.leftPx, .rightPx = wide.rightPx});
        }
        for (int px = 0; const PixelColumn& column : raster.columns()) {
            if (column.bar != nullptr && (column.starts > 0 || column.bar->span.durationNs() < wideFromNs())) {
                lane.pixels.push_back({.px = px, .name = column.bar->name, .busyShare = column.fill});
            }
            ++px;
        }
        return lane;
    }

    [[nodiscard]] std::int64_t wideFromNs() const { return std::int64_t{2} << m_viewport.level(); }

    SessionReader& m_reader;
    const Session& m_session;
    const Catalog& m_catalog;
    const bottlenecks::Analysis* m_analysis;
    const Viewport& m_viewport;
    TimeSpan m_span;
    /// What the first finding is about.
    std::optional<NameId> m_subject;
};

} // namespace

PictureRows pictureRowsOf(SessionReader& reader, const bottlenecks::Analysis* analysis, const Viewport& viewport,
                          TimeSpan span) {
    return RowChooser(reader, analysis, viewport, span).choose();
}

} // namespace wg::page
