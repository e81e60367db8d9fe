#include "core/timeline/useful_rows.h"

#include "core/model/span_set.h"
#include "core/timeline/row_survey.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

namespace wg {
namespace {

/// From the most useful to the least.
enum class Worth : std::uint8_t {
    FirstGpus,
    /// The one row that best tells what the leading thread does.
    HostLead,
    OtherGpus,
    GpuWork,
    WhyIdle,
    HostCalls,
    OfTheFinding,
    LargeCopies,
    HostContext,
    Overlap,
    TopKernels,
    OtherLaunchers,
    Detail,
    MoreDetail,
    Minor,
    Filling,
};

constexpr std::size_t kFirstGpus = 4;
constexpr std::size_t kMostDetailedGpus = 16;
constexpr std::size_t kMostSurveyedThreads = 24;
/// Of each kind on a GPU: kernels, streams, counters.
constexpr std::size_t kMostSurveyedRows = 80;
/// Of the stretch, for a row to tell where the time goes.
constexpr double kLargeShare = 0.02;
/// Below this, a row is a few specks.
constexpr double kVisibleShare = 0.003;
/// A level whose one event covers this much of the stretch tells nothing about its parts.
constexpr double kCoveringShare = 0.9;
/// More marks than these merge into a solid bar.
constexpr std::int64_t kMostTellingMarks = 100;
constexpr std::uint32_t kMostOverlapLines = 6;
constexpr std::size_t kMostLevels = 16;

using Nodes = std::vector<std::size_t>;

/// The worth of the row at `position` in a list of ever less useful ones.
Worth fading(Worth first, std::size_t position, std::size_t perStep) {
    const std::size_t step = position / perStep;
    if (step == 0) {
        return first;
    }
    const std::size_t next = std::max(indexOf(first) + 1, indexOf(Worth::Detail)) + step - 1;
    return static_cast<Worth>(std::min(next, indexOf(Worth::Filling)));
}

class RowRanking {
public:
    RowRanking(SessionReader& reader, std::span<const TreeNode> nodes, const Subject& subject)
        : m_session(reader.session()), m_nodes(nodes), m_subject(subject),
          m_survey(reader, subject.stretch, subject.name, subject.isSeries) {}

    std::vector<RowWish> rank() {
        const Nodes ranks = ofKind(NodeKind::Rank);
        Nodes threads = ofKind(NodeKind::Thread);
        Nodes gpus = ofKind(NodeKind::Device);
        std::erase_if(gpus, [this](std::size_t node) { return !m_nodes[node].row; });
        const Nodes& tops = ranks.empty() ? gpus : ranks;
        for (std::size_t position = 0; position < tops.size(); ++position) {
            const bool isFirst = position < kFirstGpus || !ranks.empty();
            wish(isFirst ? Worth::FirstGpus : Worth::OtherGpus, 0, {tops[position]});
        }
        if (!ranks.empty()) {
            // The ranks stay side by side, a line each, and only the one that leads is opened.
            const std::size_t leader = leadingRankOf(ranks);
            for (Nodes* nodes : {&threads, &gpus}) {
                std::erase_if(*nodes, [&](std::size_t node) { return rootOf(node) != leader; });
            }
        }
        for (const std::size_t gpu : gpus | std::views::take(kMostDetailedGpus)) {
            addGpu(gpu);
        }
        threads = byWeight(std::move(threads));
        for (const std::size_t thread : threads) {
            addThread(thread, thread == threads.front());
        }
        std::vector<RowWish> wishes;
        wishes.reserve(m_wishes.size());
        for (auto& entry : m_wishes) {
            wishes.push_back(std::move(entry.second));
        }
        return wishes;
    }

private:
    [[nodiscard]] RowId idOf(std::size_t node) const { return *m_nodes[node].row; }
    [[nodiscard]] const Row& rowOf(std::size_t node) const { return m_session.index.row(idOf(node)); }
    bool isEmpty(std::size_t node) { return m_survey.totalOf(idOf(node)).events == 0; }
    bool isSpecks(std::size_t node) { return m_survey.busyShareOf(idOf(node)) < kVisibleShare; }
    bool isLarge(std::size_t node) { return m_survey.busyShareOf(idOf(node)) >= kLargeShare; }

    [[nodiscard]] std::size_t rootOf(std::size_t node) const {
        return m_nodes[node].parent ? rootOf(*m_nodes[node].parent) : node;
    }

    [[nodiscard]] Nodes ofKind(NodeKind kind) const {
        Nodes found;
        for (std::size_t node = 0; node < m_nodes.size(); ++node) {
            if (m_nodes[node].kind == kind) {
                found.push_back(node);
            }
        }
        return found;
    }

    /// At any depth, in display order.
    [[nodiscard]] Nodes rowsBelow(std::size_t group, std::initializer_list<RowKind> kinds) const {
        Nodes found;
        for (std::size_t node = group + 1; node < m_nodes.size() && m_nodes[node].depth > m_nodes[group].depth;
             ++node) {
            if (m_nodes[node].kind == NodeKind::Row && std::ranges::count(kinds, rowOf(node).kind) > 0) {
                found.push_back(node);
            }
        }
        return found;
    }

    /// Those that are not empty, the busiest first.
    Nodes busyRowsBelow(std::size_t group, std::initializer_list<RowKind> kinds) {
        Nodes rows = rowsBelow(group, kinds);
        std::ranges::stable_sort(rows, std::greater(), [this](std::size_t node) { return rowOf(node).totalNs; });
        rows.resize(std::min(rows.size(), kMostSurveyedRows));
        std::erase_if(rows, [this](std::size_t node) { return isEmpty(node); });
        std::ranges::stable_sort(rows, std::greater(),
                                 [this](std::size_t node) { return m_survey.totalOf(idOf(node)).busyNs; });
        return rows;
    }

    /// Among those of one worth, the lowest `position` comes first.
    void wish(Worth worth, std::size_t position, RowLine line) {
        m_wishes[{worth, position, kRowKindCount + m_wishes.size()}].push_back(line);
    }

    /// Every GPU gets such a row, or none does.
    void wishOnGpus(Worth worth, std::size_t position, RowLine line) {
        const RowKind kind = m_nodes[line.node].row ? rowOf(line.node).kind : RowKind::DeviceBusy;
        m_wishes[{worth, position, indexOf(kind)}].push_back(line);
    }

    std::int64_t callsOf(std::size_t thread) {
        std::int64_t calls = 0;
        for (const std::size_t node : rowsBelow(thread, {RowKind::RuntimeApi, RowKind::DriverApi})) {
            calls += m_survey.totalOf(idOf(node)).events;
        }
        return calls;
    }

    /// The thread's row that has most of what the finding is about.
    std::optional<std::size_t> namedRowOf(std::size_t thread) {
        const auto namedNs = [this](std::size_t node) { return m_survey.totalOf(idOf(node)).namedNs; };
        const Nodes rows =
            m_subject.name ? rowsBelow(thread, {traitsOf(m_session.catalog.name(*m_subject.name).kind).row}) : Nodes();
        const auto best = std::ranges::max_element(rows, {}, namedNs);
        return best != rows.end() && namedNs(*best) > 0 ? std::optional(*best) : std::nullopt;
    }

    /// The one that the others wait for has most of the critical path.
    [[nodiscard]] std::size_t leadingRankOf(const Nodes& ranks) const {
        std::map<ProcessId, std::int64_t> criticalNs;
        for (const auto& [track, ns] : m_subject.criticalNs) {
            criticalNs[m_session.catalog.track(track).process] += ns;
        }
        return std::ranges::max(ranks, {}, [&](std::size_t rank) {
            const ProcessId process = m_session.catalog.track(m_nodes[rank].track).process;
            return std::pair(process == m_subject.process, criticalNs[process]);
        });
    }

    [[nodiscard]] bool isFirstThreadOfSlowRank(std::size_t thread) const {
        const Track& track = m_session.catalog.track(m_nodes[thread].track);
        return track.process == m_subject.process && track.thread == m_session.catalog.process(track.process).pid;
    }

    /// The first is the one that has the finding, or else most of the critical path, or else the most CUDA calls.
    Nodes byWeight(Nodes threads) {
        std::map<std::pair<ProcessId, MaybeInt>, std::int64_t> criticalNs;
        for (const auto& [id, ns] : m_subject.criticalNs) {
            if (const Track& track = m_session.catalog.track(id); !track.device) {
                criticalNs[{track.process, track.thread}] += ns;
            }
        }
        const auto criticalNsOf = [&](std::size_t thread) {
            const Track& track = m_session.catalog.track(m_nodes[thread].track);
            return criticalNs[{track.process, track.thread}];
        };
        std::ranges::stable_sort(threads, std::greater(), [&](std::size_t thread) {
            return std::tuple(isFirstThreadOfSlowRank(thread), criticalNsOf(thread),
                              !rowsBelow(thread, {RowKind::RuntimeApi, RowKind::DriverApi}).empty());
        });
        threads.resize(std::min(threads.size(), kMostSurveyedThreads));
        std::ranges::stable_sort(threads, std::greater(), [&](std::size_t thread) {
            return std::tuple(namedRowOf(thread).has_value(), isFirstThreadOfSlowRank(thread), criticalNsOf(thread),
                              callsOf(thread));
        });
        return threads;
    }

    /// The levels of a nesting row that hold anything, outwards from the one that tells most. Empty if all of them only
    /// cover the stretch.
    std::vector<std::uint32_t> levelsOf(std::size_t node) {
        const std::vector<RowUse>& lanes = m_survey.lanesOf(idOf(node));
        auto lead = std::ranges::max_element(lanes, {}, &RowUse::namedNs);
        if (lead == lanes.end() || lead->namedNs == 0) {
            lead = std::ranges::find_if(lanes, [this](const RowUse& lane) {
                return lane.events > 0 && shareOf(lane.longestNs, m_subject.stretch.durationNs()) < kCoveringShare &&
                       !m_session.catalog.name(lane.longest).meaning.isProfilerStep;
            });
        }
        std::vector<std::uint32_t> levels;
        for (std::uint32_t lane = 0; lead != lanes.end() && lane < lanes.size(); ++lane) {
            if (lanes[lane].events > 0) {
                levels.push_back(lane);
            }
        }
        // What an event calls tells more than what calls it.
        std::ranges::stable_sort(levels, {}, [first = lead - lanes.begin()](std::ptrdiff_t lane) {
            return lane >= first ? 2 * (lane - first) : 4 * (first - lane) - 1;
        });
        levels.resize(std::min(levels.size(), kMostLevels));
        return levels;
    }

    void addGpuWork(std::size_t gpu) {
        const Nodes compute = busyRowsBelow(gpu, {RowKind::Compute});
        for (const std::size_t node : compute) {
            wishOnGpus(Worth::GpuWork, 0, {node});
            for (std::uint32_t lane = 1; lane < std::min(rowOf(node).lanes, kMostOverlapLines); ++lane) {
                wishOnGpus(fading(Worth::Overlap, lane - 1, 1), lane, {node, lane});
            }
        }
        const Nodes copies = busyRowsBelow(gpu, {RowKind::Transfers, RowKind::UnifiedMemory});
        for (std::size_t position = 0; position < copies.size(); ++position) {
            const std::size_t node = copies[position];
            if (position == 0 && compute.empty()) {
                wishOnGpus(Worth::GpuWork, 0, {node});
            }
            const Worth ofSmall = isSpecks(node) ? Worth::Minor : fading(Worth::Detail, position, 1);
            wishOnGpus(isLarge(node) ? Worth::LargeCopies : ofSmall, position, {node});
        }
        // An only kernel and an only stream repeat the rows above.
        const Nodes kernels = busyRowsBelow(gpu, {RowKind::Kernel});
        for (std::size_t position = 0; kernels.size() > 1 && position < kernels.size(); ++position) {
            wishOnGpus(fading(Worth::TopKernels, position, 3), position, {kernels[position]});
        }
        const Nodes streams = busyRowsBelow(gpu, {RowKind::Stream});
        for (std::size_t position = 0; streams.size() > 1 && position < streams.size(); ++position) {
            // The second makes the first worth showing.
            wishOnGpus(fading(Worth::Detail, position, 4), std::max<std::size_t>(position, 1), {streams[position]});
        }
        for (const Nodes* rows : {&copies, &kernels}) {
            const auto named =
                std::ranges::find(*rows, m_subject.name, [&](std::size_t node) { return rowOf(node).name; });
            if (named != rows->end() && (rows == &copies || kernels.size() > 1)) {
                wishOnGpus(Worth::OfTheFinding, 0, {*named});
            }
        }
    }

    void addGpu(std::size_t gpu) {
        if (m_nodes[gpu].children > 0 && m_nodes[gpu + 1].kind == NodeKind::Idle) {
            wishOnGpus(Worth::WhyIdle, 0, {gpu + 1});
        }
        addGpuWork(gpu);
        for (const std::size_t node : rowsBelow(gpu, {RowKind::GpuRanges})) {
            for (std::size_t position = 0; const std::uint32_t lane : levelsOf(node)) {
                wishOnGpus(fading(Worth::Detail, position, 1), position, {node, lane});
                ++position;
            }
        }
        for (const std::size_t node : busyRowsBelow(gpu, {RowKind::Sync})) {
            wishOnGpus(Worth::Minor, 0, {node});
        }
        const Nodes counters = busyRowsBelow(gpu, {RowKind::Counter});
        for (std::size_t position = 0; position < counters.size(); ++position) {
            wishOnGpus(fading(Worth::MoreDetail, position, 3), position, {counters[position]});
        }
    }

    void addThread(std::size_t thread, bool leads) {
        const std::optional<std::size_t> named = leads ? namedRowOf(thread) : std::nullopt;
        // In the order in which they tell what the thread does.
        Nodes rows = named ? Nodes{*named} : Nodes();
        const Nodes calls = busyRowsBelow(thread, {RowKind::RuntimeApi, RowKind::DriverApi});
        if (!calls.empty() && calls.front() != named) {
            rows.push_back(calls.front());
        }
        const std::size_t essential = rows.size();
        for (const RowKind kind : {RowKind::Ranges, RowKind::Operators, RowKind::LibraryCalls, RowKind::CpuSamples,
                                   RowKind::Python, RowKind::RuntimeApi, RowKind::DriverApi, RowKind::Marks}) {
            for (const std::size_t node : busyRowsBelow(thread, {kind})) {
                if (std::ranges::count(rows, node) == 0 && !isDenseMarks(node)) {
                    rows.push_back(node);
                }
            }
        }
        // Such as one that sleeps throughout.
        if (!leads && calls.empty() && std::ranges::all_of(rows, [this](std::size_t node) { return isSlight(node); })) {
            return;
        }
        for (std::size_t position = 0; position < rows.size(); ++position) {
            const std::size_t node = rows[position];
            const bool launchesMuch = !calls.empty() && !isSpecks(calls.front());
            Worth worth = fading(launchesMuch ? Worth::OtherLaunchers : Worth::Filling, position, 2);
            if (leads && position < std::max<std::size_t>(essential, 1)) {
                worth = position == 0 ? Worth::HostLead : Worth::HostCalls;
            } else if (leads) {
                worth = fading(Worth::HostContext, position - essential, node == named || !named ? 2 : 1);
            }
            addHostRow(node,
                       isSlight(node) && position > 0 && position >= essential ? std::max(worth, Worth::Minor) : worth,
                       position);
        }
    }

    bool isDenseMarks(std::size_t node) {
        return rowOf(node).kind == RowKind::Marks && m_survey.totalOf(idOf(node)).events > kMostTellingMarks;
    }

    /// Whether it hardly tells where the time goes.
    bool isSlight(std::size_t node) {
        const RowKind kind = rowOf(node).kind;
        if ((isNesting(kind) || kind == RowKind::LibraryCalls) && levelsOf(node).empty()) {
            return true;
        }
        return kind != RowKind::CpuSamples && kind != RowKind::Marks && !isLarge(node);
    }

    void addHostRow(std::size_t node, Worth worth, std::size_t position) {
        if (!isNesting(rowOf(node).kind)) {
            wish(worth, position, {node});
            if (rowOf(node).lanes > 1) {
                wish(std::max(fading(worth, 1, 1), Worth::MoreDetail), position, {node, 1});
            }
            return;
        }
        const std::vector<std::uint32_t> levels = levelsOf(node);
        wish(worth, position, {node, levels.empty() ? 0 : levels.front()});
        const Worth ofSecond = worth == Worth::HostLead ? Worth::HostContext : fading(worth, 1, 1);
        for (std::size_t level = 1; level < levels.size(); ++level) {
            wish(fading(ofSecond, level, 2), level, {node, levels[level]});
        }
    }

    const Session& m_session;
    std::span<const TreeNode> m_nodes;
    const Subject& m_subject;
    RowSurvey m_survey;
    /// By worth and position. The last part keeps apart those that do not stand or fall together.
    std::map<std::tuple<Worth, std::size_t, std::size_t>, RowWish> m_wishes;
};

} // namespace

Subject subjectOf(const bottlenecks::Analysis& analysis, TimeSpan stretch) {
    Subject subject{stretch, analysis.findings.empty() ? std::nullopt : analysis.findings.front().name};
    subject.isSeries = subject.name && std::ranges::binary_search(analysis.series, *subject.name);
    subject.process = analysis.findings.empty() ? std::nullopt : analysis.findings.front().process;
    for (const bottlenecks::Highlight& part : analysis.criticalPath.highlights) {
        if (part.track) {
            subject.criticalNs.emplace_back(*part.track, SpanSet::of(part.spans).overlapNs(stretch));
        }
    }
    return subject;
}

std::vector<RowWish> usefulRows(SessionReader& reader, std::span<const TreeNode> nodes, const Subject& subject) {
    return RowRanking(reader, nodes, subject).rank();
}

} // namespace wg
