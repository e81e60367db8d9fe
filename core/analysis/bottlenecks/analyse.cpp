#include "core/analysis/bottlenecks/analyse.h"

#include "core/analysis/bottlenecks/analysis_store.h"
#include "core/analysis/bottlenecks/call_sites.h"
#include "core/analysis/bottlenecks/graph_builder.h"
#include "core/analysis/bottlenecks/rules/torch_code.h"
#include "core/base/error.h"
#include "core/model/span_set.h"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <future>
#include <set>

namespace wg::bottlenecks {
namespace {

using Rule = Findings (*)(const Evidence&);

/// These read the session, which only the calling thread may do.
constexpr auto kReadingRules = std::to_array<Rule>({findHostCode, findUnifiedMemoryStalls, findTopKernels});
constexpr auto kGraphRules =
    std::to_array<Rule>({findSetUp, findLaunchBoundStretches, findShortKernels, findNeedlessSyncs, findLateSyncs,
                         findDeviceCopies, findPageableCopies, findSmallCopies, findUnhiddenCopies,
                         findDefaultStreamWaits, findAllocation, findExposedCommunication});

/// For the progress. The setting and the accounts each take as long as this many rules.
constexpr std::size_t kStepsOfPreparing = 5;
constexpr std::size_t kSteps = 2 * kStepsOfPreparing + kReadingRules.size() + kGraphRules.size();

/// These may read the session too.
constexpr auto kPyTorchRules = std::to_array({findUnfusedAttention, findFp32Products, findHiddenSyncs,
                                              findOptimizerLaunches, findElementwiseRuns, findRecompilation});

Findings applyPyTorchRules(const Evidence& evidence) {
    Findings findings;
    if (evidence.program.framework == Framework::PyTorch) {
        const TorchCodes codes = torchCodeOf(evidence);
        for (const auto rule : kPyTorchRules) {
            std::ranges::move(rule(evidence, codes), std::back_inserter(findings));
        }
    }
    std::erase_if(findings, [&](const Finding& finding) { return !evidence.isWorthSaying(finding.saving.ns); });
    return findings;
}

/// A finding that only names a kernel or host code gives way to one that says what is wrong with it.
void dropExplained(Findings& general, const Findings& specific) {
    constexpr double kMostly = 0.75;
    for (const Finding& explaining : specific) {
        const SpanSet explained = SpanSet::of(explaining.spans);
        const std::string_view rule = explaining.rule == "recompilation" ? "host_code" : "top_kernel";
        std::erase_if(general, [&](const Finding& finding) {
            if (finding.rule != rule) {
                return false;
            }
            const SpanSet own = SpanSet::of(finding.spans);
            return shareOf(own.totalNs() - own.without(explained).totalNs(), own.totalNs()) >= kMostly;
        });
    }
}

/// Runs `aside` on a thread of its own, which gives up if `main` throws.
void runBoth(const std::function<void()>& main, const std::function<void()>& aside) {
    std::atomic<bool> isAbandoned = false;
    std::future<void> other = std::async(std::launch::async, [&] {
        const PagingWatch watch([&] {
            if (isAbandoned) {
                throw Cancelled();
            }
        });
        aside();
    });
    try {
        main();
        while (other.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
            PagingWatch::callNow();
        }
    } catch (...) {
        isAbandoned = true;
        throw;
    }
    other.get();
}

/// On two threads. The order is that of the rules.
Findings applyRules(const Evidence& evidence, std::atomic<std::size_t>& stepsDone) {
    std::array<Findings, kGraphRules.size() + kReadingRules.size()> byRule;
    std::atomic<std::size_t> next = 0;
    const auto takeGraphRules = [&] {
        for (std::size_t number = next++; number < kGraphRules.size(); number = next++, ++stepsDone) {
            byRule.at(number) = kGraphRules.at(number)(evidence);
        }
    };
    Findings ofPyTorch;
    runBoth(
        [&] {
            for (std::size_t number = 0; number < kReadingRules.size(); ++number, ++stepsDone) {
                byRule.at(kGraphRules.size() + number) = kReadingRules.at(number)(evidence);
            }
            ofPyTorch = applyPyTorchRules(evidence);
            takeGraphRules();
        },
        takeGraphRules);
    Findings all;
    for (Findings& findings : byRule) {
        std::ranges::move(findings, std::back_inserter(all));
    }
    dropExplained(all, ofPyTorch);
    std::ranges::move(ofPyTorch, std::back_inserter(all));
    return all;
}

std::string describeGuesses(const Guesses& guesses, const Session& session) {
    std::vector<std::string> parts;
    for (const auto& [count, one, many] :
         {std::tuple(guesses.launches, "the launch of 1 kernel or copy", "the launches of {} kernels or copies"),
          {guesses.waits, "what 1 synchronisation waited for", "what {} synchronisations waited for"},
          {guesses.streamWaits, "1 wait between streams", "{} waits between streams"},
          {guesses.handoffs, "1 wait of one thread for another", "{} waits of one thread for another"}}) {
        if (count > 0) {
            parts.push_back(count == 1 ? one : fmt::format(fmt::runtime(many), formatCount(count)));
        }
    }
    if (!session.catalog.info.complete || session.catalog.info.untimed > 0) {
        parts.emplace_back("a part of the run");
    }
    return parts.empty()
               ? ""
               : fmt::format("The prediction had to guess what the trace does not record: {}.", fmt::join(parts, "; "));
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
    std::atomic<std::size_t> stepsDone = 0;
    const PagingWatch watch(
        [&] { progress(Stage::Analysing, std::lerp(kShareOfBuilding, 1.0, static_cast<double>(stepsDone) / kSteps)); });
    const Setting setting(reader, graph, chosen);
    stepsDone += kStepsOfPreparing;
    Analysis analysis = outlineOf(setting);
    HostWaits hostWaits;
    runBoth([&] { hostWaits = accountForTime(setting, analysis); },
            [&] {
                analysis.replayedWallNs = analysis.wallNs - session.index.wallNs +
                                          replay(graph, TieReading::Likely, [](NodeId, const Node&) { return Edit(); });
                analysis.criticalPath = criticalPathOf(setting);
            });
    stepsDone += kStepsOfPreparing;
    analysis.inferred = describeGuesses(graph.guesses, session);

    const Evidence evidence(reader, setting, hostWaits, analysis);
    Findings findings = findWaitingRanks(evidence);
    if (!graph.work.empty()) {
        std::ranges::move(applyRules(evidence, stepsDone), std::back_inserter(findings));
    }
    for (Finding& finding : findings) {
        if (evidence.isWorthSaying(finding.saving.ns)) {
            nameCallSite(evidence, finding);
            const std::int64_t bridgedNs = gapNsToBridge(finding.spans.size(), analysis.wallNs);
            finding.spans = SpanSet::of(std::move(finding.spans), bridgedNs).spans();
            finding.saving = finding.saving.cappedAt(analysis.focus.ns);
            finding.saving.lowNs = std::max<std::int64_t>(finding.saving.lowNs, 0);
            analysis.findings.push_back(std::move(finding));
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
