#include "core/analysis/bottlenecks/analyse.h"

#include "core/analysis/bottlenecks/analysis_store.h"

#include "core/analysis/bottlenecks/rules/rule.h"

#include "core/model/span_set.h"

#include <fmt/format.h>

#include <set>

namespace wg::bottlenecks {
namespace {

constexpr std::array kRules{findHostCode,
                            findSetUp,
                            findLaunchBoundStretches,
                            findShortKernels,
                            findNeedlessSyncs,
                            findLateSyncs,
                            findDeviceCopies,
                            findPageableCopies,
                            findSmallCopies,
                            findUnhiddenCopies,
                            findDefaultStreamWaits,
                            findAllocationInLoop,
                            findUnifiedMemoryStalls,
                            findExposedCommunication,
                            findStraggler,
                            findTopKernels};

std::string describeGuesses(const Guesses& guesses, const Session& session) {
    std::vector<std::string> parts;
    for (const auto& [count, one, many] :
         {std::tuple(guesses.launches, "the launch of 1 kernel or copy", "the launches of {} kernels or copies"),
          {guesses.waits, "what 1 synchronisation waited for", "what {} synchronisations waited for"},
          {guesses.streamWaits, "1 wait between streams", "{} waits between streams"},
          {guesses.handoffs, "1 handoff between threads", "{} handoffs between threads"}}) {
        if (count > 0) {
            parts.push_back(count == 1 ? one : fmt::format(fmt::runtime(many), formatCount(count)));
        }
    }
    if (!session.catalog.info.complete || session.catalog.info.untimed > 0) {
        parts.emplace_back("a part of the run");
    }
    return parts.empty()
               ? ""
               : fmt::format("The replay had to infer what the trace does not record: {}.", fmt::join(parts, "; "));
}

Analysis outlineOf(const Setting& setting) {
    std::set<NameId> series;
    for (const Blame& blame : setting.blames) {
        if (blame.isSeries && blame.owner) {
            series.insert(*blame.owner);
        }
    }
    return {.wallNs = setting.phases.asked.totalNs(),
            .focus = setting.phases.focus,
            .iterations = setting.iterations,
            .series = {series.begin(), series.end()}};
}

} // namespace

Analysis analyse(SessionReader& reader, const Graph& graph, const Progress& progress,
                 const std::optional<Scope>& chosen) {
    const Session& session = reader.session();
    const Setting setting(reader, graph, chosen);
    Analysis analysis = outlineOf(setting);
    analysis.replayedWallNs = analysis.wallNs - session.index.wallNs +
                              replay(graph, TieReading::Likely, [](NodeId, const Node&) { return Edit(); });
    const HostWaits hostWaits = accountForTime(setting, analysis);
    analysis.criticalPath = criticalPathOf(setting);
    analysis.inferred = describeGuesses(graph.guesses, session);

    const Evidence evidence(reader, setting, hostWaits, analysis);
    for (std::int64_t done = 0; const auto rule : kRules) {
        progress(Stage::Analysing, shareOf(done++, std::ssize(kRules)));
        for (Finding& finding : graph.work.empty() ? Findings() : rule(evidence)) {
            if (evidence.isWorthSaying(finding.saving.ns)) {
                const std::int64_t bridgedNs =
                    std::ssize(finding.spans) > kFinestParts ? analysis.wallNs / kFinestParts : 0;
                finding.spans = SpanSet::of(std::move(finding.spans), bridgedNs).spans();
                finding.saving = finding.saving.cappedAt(analysis.focus.ns);
                finding.saving.lowNs = std::max<std::int64_t>(finding.saving.lowNs, 0);
                analysis.findings.push_back(std::move(finding));
            }
        }
    }
    std::ranges::stable_sort(analysis.findings, std::greater(), [](const Finding& each) { return each.saving.ns; });
    if (!chosen && session.index.events >= kKeptFromEvents) {
        keepAnalysis(session, analysis);
    }
    return analysis;
}

Breakdown breakdownOf(SessionReader& reader, const Graph& graph, const Scope& part) {
    const Setting setting(reader, graph, part);
    Analysis analysis = outlineOf(setting);
    accountForTime(setting, analysis);
    return analysis.breakdown;
}

} // namespace wg::bottlenecks
