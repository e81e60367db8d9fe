#include "core/analysis/bottlenecks/rules/rule.h"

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

std::string changeForUnnamedCode(const ProgramFacts& program) {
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
        return "Give the DataLoader workers (num_workers=4 or more), so that the next batch is ready while the GPU "
               "works.";
    }
    if (insides.activity == HostActivity::AwaitingData) {
        return "The DataLoader's workers do not keep up. Raise num_workers if there are cores to spare, or make each "
               "sample cheaper: cache what is decoded, or augment on the GPU.";
    }
    if (insides.origin == Origin::Mpi) {
        return "Give the GPU work that does not need these messages, and launch it before the exchange. The time may "
               "also be a wait for a slower rank.";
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
    return "Leave it out if the result does not need it. Otherwise let the GPU work meanwhile: do it ahead of time on "
           "another thread or in a worker process, or launch work that does not need it first.";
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
    const std::string title = owner ? fmt::format("{:.120}", titleOf(evidence.analysis, catalog, owner)) : "";
    finding.title = owner ? "The GPU waits for the host in " + title : "The GPU waits for host code that has no name";
    std::string place = "in code that no range, operator or call names";
    if (owner) {
        place = isApart ? "in it" : "in it, outside the ranges and calls that it holds";
    }
    if (name != nullptr && !isApart && name->meaning.backward == BackwardPart::Pass) {
        place = "in it, between the operators of the backward pass";
    }
    place += !isApart && evidence.program.isEager() ? ", apart from short gaps between launches" : "";
    finding.evidence = fmt::format("{} idle for {} while the host is {}.", gpuIs(evidence.analysis),
                                   evidence.describe(isApart ? wait.allIdleNs : wait.idleNs), place);
    if (insides.name) {
        finding.evidence += fmt::format(" Of that, {} is in {:.120}.", formatDuration(insides.ns),
                                        titleOf(evidence.analysis, catalog, insides.name));
    }
    // Brief code between a model's launches cannot be moved, and is seldom the user's.
    const bool isBrief = evidence.program.isEager() && std::ranges::all_of(wait.spans, [](TimeSpan span) {
                             return span.durationNs() < threshold::kShortestEagerGapNs;
                         });
    finding.change = changeForCode(evidence.program, name, insides, isApart, isBrief);
    finding.remedy = "Taking it out of the GPU's way";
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
        finding.evidence += " Much else in this trace is unexplained, so it may lack records here too.";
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
    Findings findings;
    for (const HostWaits::value_type* entry : largest) {
        findings.push_back(hostFindingOf(evidence, entry->first.second, entry->second));
    }
    return findings;
}

} // namespace wg::bottlenecks
