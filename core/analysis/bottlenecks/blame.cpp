#include "core/analysis/bottlenecks/blame.h"

#include "core/analysis/bottlenecks/phases.h"

#include <unordered_map>

namespace wg::bottlenecks {
namespace {

/// A range that occurs once for each number, as "batch 17" does, is one piece of code, and so is one kind of
/// OpenACC's calls. By name.
std::vector<std::optional<NameId>> leadersOfSeries(const Session& session) {
    constexpr std::size_t kLeastMembers = 3;
    std::vector<std::optional<NameId>> leaders(session.catalog.names.size());
    std::unordered_map<std::string_view, std::vector<NameId>> families;
    for (const NameStats& stats : session.index.stats) {
        const Name& name = session.catalog.name(stats.name);
        const bool isNumbered = name.kind == EventKind::Range && stats.calls <= session.tracedProcessCount();
        if (name.stem().size() < name.full.size() && (isNumbered || name.meaning.origin == Origin::Directives)) {
            families[name.stem()].push_back(stats.name);
        }
    }
    for (const auto& [stem, members] : families) {
        for (const NameId member : members) {
            leaders[indexOf(member)] = members.size() >= kLeastMembers ? std::optional(members.front()) : std::nullopt;
        }
    }
    return leaders;
}

/// By context.
PagedFlags findLaunchers(const Graph& graph, const Session& session) {
    // A range around everything names nothing, even if only other threads launch.
    constexpr double kWholeRun = 0.9;
    const std::int64_t tracedNs = tracedSpanOf(session.index).durationNs();
    std::vector<bool> namesThatLaunch(session.catalog.names.size());
    for (const NameStats& stats : session.index.stats) {
        namesThatLaunch[indexOf(stats.name)] =
            (session.catalog.name(stats.name).kind == EventKind::Range && stats.launchedNs > 0) ||
            session.catalog.name(stats.name).meaning.isProfilerStep || shareOf(stats.maxNs, tracedNs) > kWholeRun;
    }
    PagedFlags launches(graph.tuning.paging, graph.contexts.size());
    for (std::size_t id = graph.contexts.size() - 1; id > 0; --id) {
        const Context& context = graph.contexts[id];
        if (launches[id] || startsWork(context.role) || namesThatLaunch[indexOf(context.name)]) {
            launches.set(id);
            launches.set(context.parent);
        }
    }
    return launches;
}

} // namespace

Blames blamesOf(const Graph& graph, const Session& session) {
    const std::vector<std::optional<NameId>> leaders = leadersOfSeries(session);
    const PagedFlags launches = findLaunchers(graph, session);
    Blames blames = graph.tableOfContexts<Blame>();
    for (std::size_t id = 1; id < blames.size(); ++id) {
        const Context& context = graph.contexts[id];
        const NameClass& meaning = session.catalog.name(context.name).meaning;
        const Blame& outer = blames[context.parent];
        const NameId own = leaders[indexOf(context.name)].value_or(context.name);
        const bool isHosts = context.role < Role::Compute;
        const bool isInCode = context.role == Role::HostCode && graph.contexts[context.parent].role == Role::HostCode;
        const bool isSetUp = meaning.activity == HostActivity::SetUp;
        const bool isProfiling = meaning.activity == HostActivity::Profiling && !launches[id];
        const bool isDetail = isInCode && (outer.isApart || (outer.owner && meaning.origin == Origin::System));
        if ((isHosts && outer.cause) || (isDetail && !isSetUp && !isProfiling)) {
            blames[id] = outer;
        } else if (isSetUp || isProfiling) {
            blames[id] = {own, isSetUp ? Cause::StartUp : Cause::Profiler};
        } else if (!meaning.isProfilerStep) {
            blames[id] = {.owner = own,
                          .isApart = context.role == Role::HostCode && !launches[id],
                          .isSeries = leaders[indexOf(context.name)].has_value()};
        }
    }
    return blames;
}

} // namespace wg::bottlenecks
