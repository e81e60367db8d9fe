#include "core/analysis/compare/run_profile.h"

#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/compare/launched_time.h"
#include "core/storage/event_filter.h"

#include <queue>
#include <random>

namespace wg {
namespace {

/// Beyond this, finding why the GPU was idle would take several times as long as the rest of a comparison.
constexpr std::int64_t kMostEventsForCauses = 2'000'000;

/// Splits each moment of busy time evenly among the work that runs in it. Work comes in the order of its starts.
class BusySplitter {
public:
    explicit BusySplitter(std::size_t nameCount) : m_nsByName(nameCount) {}

    void add(NameId name, TimeSpan span) {
        advanceTo(span.startNs);
        m_nsByName[indexOf(name)] -= m_sharedNs;
        m_running.emplace(span.endNs, name);
    }
    void advanceTo(std::int64_t ns) {
        while (!m_running.empty()) {
            const auto [endNs, name] = m_running.top();
            const std::int64_t stepNs = std::min(endNs, ns) - std::exchange(m_nowNs, std::min(endNs, ns));
            m_busyNs += stepNs;
            m_sharedNs += static_cast<double>(stepNs) / static_cast<double>(m_running.size());
            if (endNs > ns) {
                return;
            }
            m_nsByName[indexOf(name)] += m_sharedNs;
            m_running.pop();
        }
        m_nowNs = ns;
        m_sharedNs = 0;
    }
    [[nodiscard]] std::int64_t busyNs() const { return m_busyNs; }
    [[nodiscard]] double nsOf(NameId name) const { return m_nsByName[indexOf(name)]; }

private:
    using Ending = std::pair<std::int64_t, NameId>;

    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> m_running;
    std::vector<double> m_nsByName;
    std::int64_t m_nowNs = 0;
    std::int64_t m_busyNs = 0;
    /// What a piece of work would have got had it run since the GPU was last idle.
    double m_sharedNs = 0;
};

/// Ranges that differ only in a running number are one name: those of the loop, and those that each occur about once.
class NameFamilies {
public:
    NameFamilies(const Session& session, const Iterations& iterations) : m_leaders(session.catalog.names.size()) {
        constexpr std::size_t kLeastMembers = 8;
        std::map<std::string_view, std::pair<std::vector<NameId>, std::size_t>> families;
        for (const NameStats& stats : session.index.stats) {
            const Name& name = session.catalog.name(stats.name);
            if (name.kind == EventKind::Range || iterations.isMarkedBy(name)) {
                auto& [members, calls] = families[name.stem()];
                members.push_back(stats.name);
                calls += static_cast<std::size_t>(stats.calls);
            }
        }
        for (const auto& [stem, family] : families) {
            const auto& [members, calls] = family;
            if (stem == iterations.range ||
                (members.size() >= kLeastMembers && calls <= members.size() * session.tracedProcesses.size())) {
                std::ranges::for_each(
                    members, [&, leader = members.front()](NameId name) { m_leaders[indexOf(name)] = leader; });
            }
        }
    }

    [[nodiscard]] bool has(NameId name) const { return m_leaders[indexOf(name)].has_value(); }
    [[nodiscard]] NameId leaderOf(NameId name) const { return m_leaders[indexOf(name)].value_or(name); }

private:
    std::vector<std::optional<NameId>> m_leaders;
};

template <typename Visit>
void forEachInScope(SessionReader& reader, const Scope& scope, const NameFamilies& families, EventFilter filter,
                    Visit visit) {
    for (const SpanSet* windows : {&scope.gpu, &scope.host}) {
        if (!windows->spans().empty()) {
            extend(filter.range, {windows->spans().front().startNs, windows->spans().back().endNs + 1});
        }
    }

    forEachAllowed(reader, filter, [&](IndexEntry entry, std::int64_t position) {
        if (summaryGroupOf(entry.kind) && scope.spansFor(entry.kind).touch(entry.span)) {
            entry.name = families.leaderOf(entry.name);
            visit(entry, position);
        }
    });
}

/// The host's events from the start, since work in the scope may have been launched long before it, and the scope's
/// part of the GPU's work.
template <typename Visit>
void forEachLaunching(SessionReader& reader, const Scope& scope, const NameFamilies& families, Visit visit) {
    const KindSet kinds =
        kindsWhere([](EventKind kind) { return isGpuWork(kind) || isApiCall(kind) || ownsWork(kind); });
    forEachAllowed(reader, {kinds}, [&](IndexEntry entry, std::int64_t position) {
        if (isGpuWork(entry.kind) && !scope.gpu.touch(entry.span)) {
            return;
        }
        entry.name = families.leaderOf(entry.name);
        entry.span.endNs =
            isGpuWork(entry.kind) ? entry.span.startNs + scope.gpu.overlapNs(entry.span) : entry.span.endNs;
        visit(entry, position);
    });
}

NameProfile nameProfileOf(const Catalog& catalog, const NameStats& stats, bool isFamily) {
    const Name& name = catalog.name(stats.name);
    const std::string stem(name.stem());
    return {stats.name,
            isFamily ? EventKind::Range : name.kind,
            isFamily ? stem : name.full,
            isFamily ? stem : name.brief,
            stats.calls,
            {static_cast<double>(stats.totalNs)},
            {},
            stats.medianNs};
}

void readTimeline(SessionReader& reader, RunProfile& run, const Progress& progress) {
    constexpr std::int64_t kEventsPerReport = 1 << 16;
    const Session& session = reader.session();
    const std::size_t nameCount = session.catalog.names.size();
    std::int64_t visited = 0;
    const auto report = [&](std::int64_t done) {
        if (visited++ % kEventsPerReport == 0) {
            progress(Stage::Reading, shareOf(done, 2 * session.index.events));
        }
    };
    const NameFamilies families(session, run.scope.iterations);
    const bool hasLaunchers =
        std::ranges::any_of(session.index.stats, [](const NameStats& each) { return each.launchedNs > 0; });
    // Then the same two passes serve for what ranges launched.
    const bool sharesPasses =
        hasLaunchers && std::min(run.scope.gpu.totalNs(), run.scope.host.totalNs()) == session.index.wallNs;
    StatsBuilder stats;
    LaunchedTime launched(session.catalog, stats);
    std::vector<std::int64_t> calls(nameCount);
    forEachInScope(reader, run.scope, families, {}, [&](const IndexEntry& entry, std::int64_t position) {
        stats.firstPass(entry);
        ++calls[indexOf(entry.name)];
        if (sharesPasses) {
            launched.firstPass(entry);
        }
        report(position);
    });
    std::vector<Batches> batches;
    batches.reserve(nameCount);
    for (const std::int64_t count : calls) {
        batches.emplace_back(count, std::ssize(run.scope.iterations.spans));
    }
    BusySplitter busy(nameCount);
    stats.beginSecondPass();
    launched.beginSecondPass(batches);
    forEachInScope(reader, run.scope, families, {}, [&](const IndexEntry& entry, std::int64_t position) {
        const SpanSet& windows = run.scope.spansFor(entry.kind);
        const TimeSpan inside{windows.clockAt(entry.span.startNs), windows.clockAt(entry.span.endNs)};
        stats.secondPass(entry);
        batches[indexOf(entry.name)].add(inside.durationNs());
        if (isGpuWork(entry.kind)) {
            busy.add(entry.name, inside);
        }
        if (sharesPasses) {
            launched.secondPass(entry, position);
        }
        report(session.index.events + position);
    });
    busy.advanceTo(kMaxSessionNs);
    run.busyNs.value = static_cast<double>(busy.busyNs());
    if (hasLaunchers && !sharesPasses) {
        forEachLaunching(reader, run.scope, families,
                         [&](const IndexEntry& entry, std::int64_t) { launched.firstPass(entry); });
        forEachLaunching(reader, run.scope, families, [&](const IndexEntry& entry, std::int64_t position) {
            launched.secondPass(entry, position);
            report(2 * session.index.events);
        });
    }
    launched.finish();
    for (const NameStats& each : stats.finish()) {
        NameProfile& name = run.names.emplace_back(nameProfileOf(session.catalog, each, families.has(each.name)));
        name.totalNs = batches[indexOf(each.name)].total();
        name.busyNs = busy.nsOf(each.name);
        name.launchedNs = launched.of(each);
        // Outside a loop, one operator's calls differ by their shapes, and not by chance.
        if (run.scope.iterations.spans.size() < 2) {
            name.launchedNs.noise.reset();
        }
        const StoredEvent event = reader.events().event(each.first);
        name.first = each.first;
        name.firstStartNs = event.span.startNs;
        if (name.kind == EventKind::Kernel) {
            const Track& track = session.catalog.track(event.track);
            name.launch = reader.events().launch(event);
            name.gpu = GpuModel::of(session.catalog.device(track.process, track.device));
        }
    }
}

std::optional<bottlenecks::Breakdown> breakdownOfRun(SessionReader& reader, const Scope& scope,
                                                     const Progress& progress) {
    const Session& session = reader.session();
    if (!session.index.gpuSpan) {
        return std::nullopt;
    }
    if (scope.gpu.totalNs() == session.index.wallNs) {
        if (const std::optional<bottlenecks::Analysis> kept = bottlenecks::keptAnalysis(session)) {
            return kept->breakdown;
        }
    }
    if (bottlenecks::analysedEvents(session) > kMostEventsForCauses) {
        return std::nullopt;
    }
    const bottlenecks::Graph graph =
        bottlenecks::buildGraph(reader, [&](Stage, double) { progress(Stage::Reading, 1); });
    return bottlenecks::breakdownOf(reader, graph, scope);
}

void readCounters(SessionReader& reader, RunProfile& run) {
    const Session& session = reader.session();
    if (!session.hasTimeline()) {
        for (const KernelEntry& kernel : listKernels(session)) {
            const auto timed = std::ranges::find(session.measuredTimes, kernel.name, &NameStats::name);
            run.names.push_back(nameProfileOf(
                session.catalog, timed != session.measuredTimes.end() ? *timed : NameStats{kernel.name}, false));
        }
    }
    for (NameProfile& name : run.names) {
        if (std::ranges::binary_search(session.measuredKernels, name.name)) {
            const KernelReport report = reportOnKernel(reader, name.name, nullptr);
            name.metrics = report.counters.metrics;
            if (!name.first) {
                name.launch = report.launch;
                name.gpu = report.gpu;
            }
        }
    }
}

/// Clocks and temperature move all kernels together, so their errors are added whole.
template <typename Weight>
std::optional<Noise> noiseOfSum(const std::vector<NameProfile>& names, Weight weightOf) {
    std::optional<Noise> sum;
    double largest = 0;
    for (const NameProfile& name : names) {
        if (const double weight = weightOf(name); name.totalNs.noise && weight > 0) {
            const double error = name.totalNs.noise->standardError * weight;
            sum = {sum.value_or(Noise()).standardError + error,
                   !sum || error > largest ? name.totalNs.noise->degreesOfFreedom : sum->degreesOfFreedom};
            largest = std::max(largest, error);
        }
    }
    return sum;
}

} // namespace

RunProfile profileRun(SessionReader& reader, Scope scope, const Progress& progress) {
    RunProfile run{.scope = std::move(scope)};
    readTimeline(reader, run, progress);
    readCounters(reader, run);
    run.causes = breakdownOfRun(reader, run.scope, progress);
    if (host::hasStacks(reader.session())) {
        const host::HostProfile profile = host::profileOf(reader, {.part = run.scope.host}, progress);
        run.functions = profile.usersFunctions();
        run.hostTimes = profile.all;
        const auto stackless = std::ranges::find_if(
            profile.functions, [](const host::Function& each) { return each.source.function == kNoStack; });
        run.stacklessNs = stackless == profile.functions.end() ? 0 : stackless->self.ns;
    }

    const PagedArray<TimeSpan>& iterations = run.scope.iterations.spans;
    Batches wall(std::ssize(iterations), 0);
    for (const TimeSpan iteration : iterations) {
        wall.add(run.scope.gpu.overlapNs(iteration));
    }
    const Observation loop = wall.total();
    const auto wallNs = static_cast<double>(run.scope.gpu.totalNs());
    // The loop's spread says nothing of a run that is mostly start-up.
    run.wallNs = {wallNs, loop.value * 2 >= wallNs ? loop.noise : std::nullopt};
    run.busyNs.noise =
        noiseOfSum(run.names, [](const NameProfile& name) { return name.busyNs / std::max(name.totalNs.value, 1.0); });
    run.kernelNs.noise =
        noiseOfSum(run.names, [](const NameProfile& name) { return name.kind == EventKind::Kernel ? 1.0 : 0.0; });
    for (const NameProfile& name : run.names) {
        run.kernelNs.value += name.kind == EventKind::Kernel ? name.totalNs.value : 0;
    }
    return run;
}

std::vector<double> sampleDurations(SessionReader& reader, const Scope& scope, const NameProfile& name,
                                    const Progress& progress) {
    constexpr double kMostDurations = 20'000;
    const NameFamilies families(reader.session(), scope.iterations);
    EventFilter filter;
    while (filter.names.size() < reader.session().catalog.names.size()) {
        filter.names.push_back(families.leaderOf(static_cast<NameId>(filter.names.size())) == name.name);
    }
    // At random, since every Nth launch of a loop may always be the same one of its iteration.
    std::minstd_rand random;
    std::bernoulli_distribution isTaken(std::min(kMostDurations / static_cast<double>(name.calls), 1.0));
    std::vector<double> durationsNs;
    forEachInScope(reader, scope, families, filter, [&](const IndexEntry& entry, std::int64_t position) {
        if (isTaken(random)) {
            progress(Stage::Reading, shareOf(position, reader.session().index.events));
            durationsNs.push_back(static_cast<double>(entry.span.durationNs()));
        }
    });
    return durationsNs;
}

} // namespace wg
