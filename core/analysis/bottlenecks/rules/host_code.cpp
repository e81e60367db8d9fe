#include "core/analysis/bottlenecks/rules/host_code.h"

#include "core/analysis/host/wording.h"

namespace wg::bottlenecks {
namespace {

/// What is known of the code in which a GPU was kept waiting, beyond its owner's name.
struct Insides {
    /// The innermost that holds half of the time.
    std::optional<NameId> name;
    std::int64_t ns = 0;
    /// Of whatever holds half of the time, around the owner or within it.
    HostActivity activity = HostActivity::Work;
    Origin origin = Origin::Program;
};

Insides insidesOf(const Evidence& evidence, std::optional<NameId> owner, const HostWait& wait) {
    struct Tally {
        std::int64_t ns = 0;
        ContextId countedFor = kNoContext;
        /// Children come after their parents.
        ContextId deepest = kNoContext;
        bool isWithinOwner = false;
    };
    const Graph& graph = evidence.graph;
    std::map<NameId, Tally> tallies;
    for (const auto& [leaf, ns] : wait.nsByContext) {
        for (ContextId id = leaf; id != kNoContext; id = graph.contexts[id].parent) {
            const Context& context = graph.contexts[id];
            Tally& tally = tallies[context.name];
            tally.ns += std::exchange(tally.countedFor, leaf) != leaf ? ns : 0;
            tally.deepest = std::max(tally.deepest, id);
            tally.isWithinOwner |= owner && context.name != owner &&
                                   evidence.setting.blames[context.parent].owner == owner &&
                                   evidence.setting.blames[id].owner == owner;
        }
    }
    std::erase_if(tallies, [&](const auto& entry) { return entry.second.ns < wait.idleNs - entry.second.ns; });
    Insides insides;
    ContextId deepest = kNoContext;
    for (const auto& [id, tally] : tallies) {
        const NameClass& meaning = evidence.catalog().name(id).meaning;
        if (meaning.activity == HostActivity::LoadingData || meaning.activity == HostActivity::AwaitingData) {
            insides.activity = meaning.activity;
        }
        if (meaning.origin == Origin::Mpi) {
            insides.origin = meaning.origin;
        }
        if (tally.isWithinOwner && tally.deepest > deepest && meaning.origin != Origin::System) {
            deepest = tally.deepest;
            insides.name = id;
            insides.ns = tally.ns;
        }
    }
    return insides;
}

/// The innermost traced function of the user's around a context.
std::optional<SourceFrame> usersFunctionAround(const Evidence& evidence, ContextId id) {
    for (; id != kNoContext; id = evidence.graph.contexts[id].parent) {
        const Name& name = evidence.catalog().name(evidence.graph.contexts[id].name);
        if (name.kind == EventKind::PythonFrame && isUsers(pythonFrameOf(name.full))) {
            return pythonFrameOf(name.full);
        }
    }
    return std::nullopt;
}

std::string changeForUnnamedCode(const ProgramFacts& program) {
    if (program.hasSamples) {
        return "The samples name no single function of yours. 'warpglass hotspots --while-idle' lists what they show.";
    }
    if (program.framework == Framework::PyTorch && !program.hasPythonFrames && !program.hasOperatorStacks) {
        return "Profile with Python's stacks (with_stack=True in torch.profiler) to see which function it is.";
    }
    if (program.isEager()) {
        return "";
    }
    return fmt::format("Put {}NVTX ranges around the host's phases to see which it is.",
                       program.hasRanges ? "more " : "");
}

std::string changeForCode(const ProgramFacts& program, const Name* owner, const Insides& insides, bool isApart,
                          bool isBrief) {
    if (insides.activity == HostActivity::LoadingData) {
        return std::string(kGiveLoaderWorkers);
    }
    if (insides.activity == HostActivity::AwaitingData) {
        return std::string(kSpeedUpWorkers);
    }
    if (insides.origin == Origin::Mpi) {
        return std::string(kOverlapMessages);
    }
    if (owner == nullptr) {
        return changeForUnnamedCode(program);
    }
    if (owner->meaning.origin == Origin::Directives) {
        return "This is the runtime's cost of its regions, however little they compute. Merge neighbouring regions, or "
               "give each more work.";
    }
    if (owner->meaning.origin != Origin::Program || owner->meaning.activity == HostActivity::Waiting ||
        owner->kind == EventKind::Operator || program.framework == Framework::TensorFlow || (isApart && isBrief)) {
        return "";
    }
    if (!isApart) {
        return owner->kind == EventKind::Range ? changeForUnnamedCode(program) : "";
    }
    return std::string(kMoveHostCode);
}

Finding hostFindingOf(const Evidence& evidence, std::optional<NameId> owner, const HostWait& wait) {
    const Catalog& catalog = evidence.catalog();
    const Blames& blames = evidence.setting.blames;
    const Name* name = owner ? &catalog.name(*owner) : nullptr;
    const Insides insides = insidesOf(evidence, owner, wait);
    const ContextId largest = std::ranges::max_element(wait.nsByContext, {}, [](const auto& entry) {
                                  return std::pair(entry.second, entry.first);
                              })->first;
    const bool isApart = blames[largest].isApart || (name != nullptr && isApiCall(name->kind));
    Finding finding{.rule = "host_code", .name = owner, .spans = wait.spans};
    const std::string title = owner ? fmt::format("{:.120}", shortTitleOf(evidence.analysis, catalog, owner)) : "";
    finding.title =
        owner ? "The GPU waits for the host in " + title : "The GPU waits for host code that the trace does not name";
    std::string place = "running code outside any range, operator or CUDA call";
    if (owner) {
        place = isApart ? "running this code" : "running this code, not counting the ranges and calls nested in it";
    }
    if (name != nullptr && !isApart && name->meaning.backward == BackwardPart::Pass) {
        place = "running this code, between the operators of the backward pass";
    }
    place += !isApart && evidence.program.isEager() ? ", apart from short gaps between launches" : "";
    finding.evidence = fmt::format("{} idle for {} while the host is {}.", gpuIs(evidence.analysis),
                                   evidence.describe(isApart ? wait.allIdleNs : wait.idleNs), place);
    if (insides.name) {
        finding.evidence += fmt::format(" Of that, {} is in {:.120}.", formatDuration(insides.ns),
                                        titleOf(evidence.analysis, catalog, insides.name));
    }
    finding.place = usersFunctionAround(evidence, largest).value_or(SourceFrame());
    if (const std::string caller = host::titleOf(finding.place); !finding.place.file.empty() && caller != title) {
        finding.evidence += fmt::format(" The nearest code of yours is {}.", caller);
    }
    // Brief code between a model's launches cannot be moved, and is seldom the user's.
    const bool isBrief = evidence.program.isEager() && std::ranges::all_of(wait.spans, [](TimeSpan span) {
                             return span.durationNs() < threshold::kShortestEagerGapNs;
                         });
    finding.change = changeForCode(evidence.program, name, insides, isApart, isBrief);
    finding.remedy = kHostCodeRemedy;
    finding.saving = evidence.savingOf([&](NodeId, const Node& node) {
        const Role role = evidence.graph.contextOf(node).role;
        const bool isOwn = isOnHost(node.step) && (role == Role::HostCode || role == Role::OtherCall) &&
                           blames[node.context].owner == owner;
        return Edit{isOwn ? 0.0 : 1.0};
    });
    // What is not one piece of code cannot be moved as a whole.
    if (!isApart) {
        finding.saving = finding.saving.cappedAt(wait.idleNs);
    }
    if (!isApart && evidence.isMuchUnexplained()) {
        finding.evidence += " The trace leaves much other idle time unexplained, so records may be missing here too.";
        finding.saving.widenTo(0);
    }
    return finding;
}

} // namespace

Findings findHostCode(const Evidence& evidence) {
    std::vector<const HostWaits::value_type*> largest;
    for (const HostWaits::value_type& entry : evidence.hostWaits) {
        if (entry.first.first == Cause::HostCode && evidence.isWorthSaying(entry.second.idleNs)) {
            largest.push_back(&entry);
        }
    }
    std::ranges::stable_sort(largest, std::greater(), [](const auto* entry) { return entry->second.idleNs; });
    largest.resize(std::min(largest.size(), threshold::kMostHostFindings));
    std::optional<SampledCode> code;
    if (evidence.program.hasSamples && !largest.empty()) {
        code.emplace(evidence.reader, evidence.graph);
    }
    Findings findings;
    for (const HostWaits::value_type* entry : largest) {
        const std::optional<NameId> owner = entry->first.second;
        const EventKind kind = owner ? evidence.catalog().name(*owner).kind : EventKind::Range;
        // A call that was traced is known better than samples could tell.
        Findings sampled =
            code && kind == EventKind::Range ? findSampledFunctions(evidence, *code, owner, entry->second) : Findings();
        if (sampled.empty()) {
            findings.push_back(hostFindingOf(evidence, owner, entry->second));
        }
        std::ranges::move(sampled, std::back_inserter(findings));
    }
    return findings;
}

} // namespace wg::bottlenecks
