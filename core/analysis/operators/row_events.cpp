#include "core/analysis/operators/row_events.h"

#include "core/analysis/operators/tree_paths.h"
#include "core/analysis/summary/finding.h"

namespace wg::operators {
namespace {

class RowFinder final : public WalkVisitor {
public:
    RowFinder(const Session& session, const Contexts& contexts, const Part& part, const Levels& levels, const Path& row)
        : m_session(session), m_contexts(contexts), m_scope(part.scope), m_row(row),
          m_isInRange(session.catalog, contexts, part.range), m_tree{.levels = levels},
          m_paths(session.catalog, contexts, m_tree) {}

    void enter(const IndexEntry& event, const Entered& entered) override {
        Context outside = m_contexts[entered.context];
        outside[entered.sort] = m_contexts[outside[entered.sort]].outer;
        if (!isGpuWork(event.kind) && holds(entered.context, event.span) && !isInRow(m_paths.nodeOf(outside))) {
            offer(event);
        }
    }
    void spend(TrackId track, TimeSpan span, ContextId context) override {
        if (holds(context, span)) {
            add(track, span);
        }
    }
    void work(const IndexEntry& work, const LaunchSite& site) override {
        const Context& context = m_contexts[site.context];
        const WorkClass workClass =
            classOfWork(m_session.catalog.name(work.name).meaning, m_contexts.innermost(context[Sort::Operator]));
        if (m_scope.gpu.touch(work.span) && m_isInRange(site.context) &&
            isInRow(m_paths.nodeOf(context, {{work.name, workClass}}))) {
            add(work.track, work.span);
            offer(work);
        }
    }

    RowEvents finish() {
        RowEvents events{.longest = m_longest ? std::optional(m_longest->id) : std::nullopt};
        using Place = std::tuple<ProcessId, MaybeInt, MaybeInt>;
        std::map<Place, std::pair<TrackId, std::vector<TimeSpan>>> byPlace;
        for (const auto& [id, spans] : m_spans) {
            const Track& track = m_session.catalog.track(id);
            auto& [example, all] = byPlace[{track.process, track.device, track.device ? MaybeInt() : track.thread}];
            example = id;
            all.insert(all.end(), spans.begin(), spans.end());
        }
        for (auto& [place, found] : byPlace) {
            events.spans[found.first] = SpanSet::of(std::move(found.second));
        }
        return events;
    }

private:
    bool holds(ContextId context, TimeSpan span) {
        return m_scope.host.touch(span) && m_isInRange(context) && isInRow(m_paths.nodeOf(m_contexts[context]));
    }

    /// Whether it is the row or lies below it.
    bool isInRow(std::size_t node) {
        while (m_agrees.size() < m_tree.nodes.size()) {
            const TreeNode& each = m_tree.nodes[m_agrees.size()];
            m_agrees.push_back(each.depth == 0 || (m_agrees[each.parent] &&
                                                   (each.depth > m_row.size() || each.text == m_row[each.depth - 1])));
        }
        return m_agrees[node] && m_tree.nodes[node].depth >= m_row.size();
    }

    void offer(const IndexEntry& event) {
        const auto weightOf = [](const IndexEntry& each) {
            return std::pair(isGpuWork(each.kind), each.span.durationNs());
        };
        if (!m_longest || weightOf(event) > weightOf(*m_longest)) {
            m_longest = event;
        }
    }

    void add(TrackId track, TimeSpan span) {
        std::vector<TimeSpan>& spans = m_spans[track];
        const std::int64_t bridgedNs = gapNsToBridge(spans.size(), m_session.index.wallNs);
        if (!spans.empty() && span.startNs >= spans.back().startNs && span.startNs <= spans.back().endNs + bridgedNs) {
            spans.back() = spans.back().united(span);
        } else {
            spans.push_back(span);
        }
    }

    const Session& m_session;
    const Contexts& m_contexts;
    const Scope& m_scope;
    const Path& m_row;
    RangeTest m_isInRange;
    WorkTree m_tree;
    TreePaths m_paths;
    /// By node: whether its path agrees with the row's, as far as both go.
    std::vector<bool> m_agrees;
    std::map<TrackId, std::vector<TimeSpan>> m_spans;
    std::optional<IndexEntry> m_longest;
};

} // namespace

RowEvents eventsOfRow(SessionReader& reader, const Part& part, const Levels& levels, const Path& row,
                      const Progress& progress) {
    Contexts contexts(reader.session());
    RowFinder finder(reader.session(), contexts, part, levels, row);
    walkSession(reader, contexts, finder, progress);
    return finder.finish();
}

} // namespace wg::operators
