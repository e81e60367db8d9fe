#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/model/span_set.h"
#include "core/output/report/nvprof/nvprof_process.h"

namespace wg::nvprof {
namespace {

constexpr bool isCallOrWork(EventKind kind) {
    return isApiCall(kind) || isGpuWork(kind);
}

struct PathTimes {
    std::int64_t criticalNs = 0;
    std::int64_t waitingNs = 0;
};

/// When each call and each piece of GPU work was on the critical path, and when it waited for the GPU. The graph does
/// not keep events, so they are found again by their thread or stream, their name and their time.
class EventPath {
public:
    EventPath(const Session& session, const bottlenecks::Graph& graph) : m_catalog(session.catalog) {
        using bottlenecks::Node;
        using bottlenecks::Step;
        Pieces critical;
        Pieces waiting;
        const auto addPiece = [&](Pieces& pieces, const Node& node, TimeSpan span) {
            if (const std::optional<NameId> name = callOrWorkOf(graph, node.context)) {
                pieces[keyOf(node.track, *name)].push_back(span);
            }
        };
        graph.walkBack(graph.last(), {0, session.index.wallNs}, [&](const Node& node, TimeSpan span) {
            if (isOnHost(node.step) || node.step == Step::GpuEnd) {
                addPiece(critical, node, span);
            }
        });
        for (const Node& node : graph.nodes) {
            const TimeSpan wait{graph.nsOf(node.before), graph.ownSpanOf(node).startNs};
            if (node.step == Step::Wait && wait.durationNs() > 0) {
                addPiece(waiting, node, wait);
            }
        }
        m_critical = unite(std::move(critical));
        m_waiting = unite(std::move(waiting));
    }

    [[nodiscard]] PathTimes timesOf(const IndexEntry& entry) const {
        const auto overlapNs = [&](const SpansByKey& spans) {
            const auto found = spans.find(keyOf(entry.track, entry.name));
            return found != spans.end() ? found->second.overlapNs(entry.span) : 0;
        };
        return {overlapNs(m_critical), overlapNs(m_waiting)};
    }

private:
    /// The process, thread, device, stream and name. One thread has several tracks.
    using Key = std::tuple<ProcessId, MaybeInt, MaybeInt, MaybeInt, NameId>;
    using Pieces = std::map<Key, std::vector<TimeSpan>>;
    using SpansByKey = std::map<Key, SpanSet>;

    [[nodiscard]] Key keyOf(TrackId id, NameId name) const {
        const Track& track = m_catalog.track(id);
        return {track.process, track.thread, track.device, track.stream, name};
    }

    /// The profiler's own work inside a call counts for that call.
    [[nodiscard]] std::optional<NameId> callOrWorkOf(const bottlenecks::Graph& graph, bottlenecks::ContextId id) const {
        for (; id != bottlenecks::kNoContext; id = graph.contexts[id].parent) {
            const NameId name = graph.contexts[id].name;
            if (const EventKind kind = m_catalog.name(name).kind; kind != EventKind::Overhead) {
                return isCallOrWork(kind) ? std::optional(name) : std::nullopt;
            }
        }
        return std::nullopt;
    }

    static SpansByKey unite(Pieces pieces) {
        SpansByKey united;
        for (auto& [key, spans] : pieces) {
            united.emplace(key, SpanSet::of(std::move(spans)));
        }
        return united;
    }

    const Catalog& m_catalog;
    SpansByKey m_critical;
    SpansByKey m_waiting;
};

constexpr Column kCriticalColumn{"Critical path", Measure::Time, 13};
constexpr Column kWaitingColumn{"Waiting time", Measure::Time, 12};

void writePathByEvent(std::ostream& out, SessionReader& reader, const Options& options, const EventPath& path) {
    Table table(out, options.style,
                {{"Start", Measure::Time}, {"Duration", Measure::Time}, kCriticalColumn, kWaitingColumn, {"Name"}});
    table.writeAll([&](const LineVisitor& visit) {
        forEachAllowed(reader, {kindsWhere(isCallOrWork)}, [&](const IndexEntry& entry, std::int64_t) {
            const PathTimes times = path.timesOf(entry);
            visit({valueOf(entry.span.startNs), valueOf(entry.span.durationNs()), valueOf(times.criticalNs),
                   valueOf(times.waitingNs), printedNameOf(reader.session().catalog.name(entry.name), options)});
        });
    });
}

void writePathByName(std::ostream& out, SessionReader& reader, const Options& options, const EventPath& path) {
    const Session& session = reader.session();
    std::map<NameId, PathTimes> byName;
    std::int64_t namedNs = 0;
    forEachAllowed(reader, {kindsWhere(isCallOrWork)}, [&](const IndexEntry& entry, std::int64_t) {
        const PathTimes times = path.timesOf(entry);
        PathTimes& sums = byName[entry.name];
        sums = {saturatingAdd(sums.criticalNs, times.criticalNs), saturatingAdd(sums.waitingNs, times.waitingNs)};
        namedNs = saturatingAdd(namedNs, times.criticalNs);
    });
    std::vector<std::pair<std::string, PathTimes>> rows{
        {"<Other>", {.criticalNs = std::max<std::int64_t>(session.index.wallNs - namedNs, 0)}}};
    for (const auto& [name, times] : byName) {
        rows.emplace_back(printedNameOf(session.catalog.name(name), options), times);
    }
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.criticalNs; });
    Table table(out, options.style,
                {{"Critical path(%)", Measure::Percent, 16}, kCriticalColumn, kWaitingColumn, {"Name"}});
    table.writeAll([&](const LineVisitor& visit) {
        for (const auto& [name, times] : rows) {
            visit({100 * shareOf(times.criticalNs, session.index.wallNs), valueOf(times.criticalNs),
                   valueOf(times.waitingNs), name});
        }
    });
}

} // namespace

void writeDependencies(std::ostream& out, SessionReader& reader, const Options& options, bool isTrace,
                       const std::string& prefix) {
    if (countAllowed(reader, {kindsWhere(isCallOrWork)}) == 0) {
        out << '\n' << prefix << "Dependency Analysis:\nNo timeline of kernels or API activities was profiled.\n";
        return;
    }
    const EventPath path(reader.session(), bottlenecks::buildGraph(reader, options.progress));
    out << '\n' << prefix << "Dependency Analysis:\n";
    isTrace ? writePathByEvent(out, reader, options, path) : writePathByName(out, reader, options, path);
}

} // namespace wg::nvprof
