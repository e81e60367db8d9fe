#include "core/analysis/bottlenecks/rules/rule.h"
#include "core/analysis/kernel/fault_places.h"
#include "core/analysis/kernel/kernel_report.h"
#include "core/model/kernel_names.h"
#include "core/model/short_labels.h"

#include <cmath>

namespace wg::bottlenecks {
namespace {

/// One kernel; or several that are one piece of the program, as "stencil_pass_x" to "stencil_pass_z" are; or a
/// library's that have one remedy.
struct KernelGroup {
    /// The longest on the critical path first.
    std::vector<const NameStats*> members;
    std::string title;
    std::int64_t onPathNs = 0;
};

/// Empty unless a library's kernels of this use are better judged together.
std::string_view titleOfUse(const Name& name) {
    if (name.meaning.kernelUse == KernelUse::Fp32Product && !isUsersOwn(name.meaning.origin)) {
        return "FP32 matrix products and convolutions";
    }
    const bool isFusible = name.meaning.kernelUse == KernelUse::Elementwise && name.meaning.origin == Origin::PyTorch;
    return isFusible ? "elementwise operators" : "";
}

/// Of the user's own kernels: the first two words, if there are more.
std::string_view familyPrefixOf(const Name& name) {
    const std::string_view bare = bareKernelName(name.full);
    const std::size_t first = bare.find('_', 1);
    const std::size_t second = first == std::string_view::npos ? first : bare.find('_', first + 1);
    return name.meaning.origin == Origin::Program && second != std::string_view::npos ? bare.substr(0, second) : "";
}

std::vector<KernelGroup> groupsOnPath(const Evidence& evidence) {
    constexpr std::size_t kLeastMembers = 4;
    constexpr std::size_t kLongestTitleName = 100;
    const Catalog& catalog = evidence.catalog();
    std::vector<std::int64_t> onPathNs(catalog.names.size());
    for (const NamedTime& time : evidence.analysis.criticalPath.byName) {
        if (time.name) {
            onPathNs[indexOf(*time.name)] = time.focusNs;
        }
    }
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const NameStats*>> families;
    for (const NameStats& stats : evidence.setting.session.index.stats) {
        const Name& name = catalog.name(stats.name);
        if (name.kind == EventKind::Kernel && name.meaning.role == Role::Compute) {
            const std::string_view use = titleOfUse(name);
            families[{use, use.empty() ? familyPrefixOf(name) : ""}].push_back(&stats);
        }
    }
    std::vector<KernelGroup> groups;
    for (auto& [key, members] : families) {
        const auto [use, prefix] = key;
        std::ranges::stable_sort(members, std::greater(),
                                 [&](const NameStats* s) { return onPathNs[indexOf(s->name)]; });
        // Instances of one template may be anything.
        const auto bareOf = [&](const NameStats* stats) { return bareKernelName(catalog.name(stats->name).full); };
        const bool isOnePiece = !prefix.empty() && members.size() >= kLeastMembers &&
                                std::ranges::count(members, bareOf(members.front()), bareOf) == 1;
        const bool isGroup = isOnePiece || (!use.empty() && members.size() > 1);
        for (const NameStats* member : members) {
            if (!isGroup) {
                groups.push_back(
                    {.title = "the kernel " + shortLabel(catalog.name(member->name).brief, kLongestTitleName)});
            } else if (member == members.front()) {
                groups.push_back({.title = isOnePiece ? fmt::format("the {}_* kernels", prefix) : std::string(use)});
            }
            groups.back().members.push_back(member);
            groups.back().onPathNs += onPathNs[indexOf(member->name)];
        }
    }
    std::ranges::stable_sort(groups, std::greater(), &KernelGroup::onPathNs);
    return groups;
}

/// Whether a framework or a library launched it, though its name does not say so.
bool isLaunchedByLibrary(const Evidence& evidence, ContextId kernel) {
    const Graph& graph = evidence.graph;
    const ContextId caller = graph.contexts[graph.contexts[kernel].parent].parent;
    if (evidence.program.framework == Framework::TensorFlow || caller == kNoContext) {
        return evidence.program.framework == Framework::TensorFlow;
    }
    const Name& name = evidence.catalog().name(graph.contexts[caller].name);
    return name.meaning.origin == Origin::Library ||
           (name.meaning.origin == Origin::PyTorch &&
            (name.kind == EventKind::Operator || name.meaning.isOperatorRange));
}

std::string changeForLibraryKernel(const Evidence& evidence, const Name& name, const GpuModel& gpu) {
    constexpr std::int64_t kFirstWithTensorCores = 7;
    const bool isPyTorch = evidence.program.framework == Framework::PyTorch;
    switch (name.meaning.kernelUse) {
    case KernelUse::UnalignedProduct:
        return "The library fell back to a kernel for unaligned matrices. Pad their sizes to multiples of 8, so that "
               "it can take a faster one.";
    case KernelUse::Fp32Product:
        // PyTorch has a rule of its own, which knows what the program already does.
        return gpu.computeMajor >= kFirstWithTensorCores && !isPyTorch
                   ? "This is FP32, without the tensor cores. If accuracy allows, use mixed precision."
                   : "";
    case KernelUse::Elementwise:
        return isPyTorch ? "Each makes a whole pass over memory for one small step. Where they are not compiled yet, "
                           "torch.compile fuses them with their neighbours."
                         : "";
    case KernelUse::Tf32Product:
    case KernelUse::HalfProduct:
    case KernelUse::Other: break;
    }
    return "";
}

/// The advice whose gain is worth a finding. What more warps would bring is only a guess until it is measured.
const Advice* cureIn(const KernelReport& report) {
    const Advice* first = report.advice.empty() ? nullptr : &report.advice.front();
    const bool isCure = first != nullptr && first->gain && (first->waste != Waste::Warps || report.facts.hasCounters) &&
                        (first->gain->share >= kLeastSavingShare || first->gain->high < kLeastSavingShare);
    return isCure ? first : nullptr;
}

/// Says what is known of the user's kernel, and gives the share of its time that would go.
Gain judgeOwnKernel(const KernelReport& report, const Name& name, bool isCuda, Finding& finding) {
    constexpr double kTuned = 1 - threshold::kTunedKernelFactor;
    const Advice* cure = cureIn(report);
    finding.remedy = cure != nullptr ? "Fixing that" : "Making it twice as fast";
    const bool isMeasured = report.verdict.bound != Bound::Unknown;
    if (cure == nullptr && (report.advice.empty() || isMeasured)) {
        finding.evidence += isMeasured ? fmt::format(" {}. {}", report.verdict.headline, report.verdict.reason) : "";
        finding.change = isMeasured ? "" : "Collect its metrics to see what limits it.";
        return {kTuned, kTuned, kTuned};
    }
    const Advice& advice = report.advice.front();
    finding.evidence += fmt::format(" {}: {}", advice.title, advice.evidence);
    finding.change = isCuda ? advice.change : "";
    if (!advice.places.empty()) {
        const FaultPlace& place = advice.places.front();
        finding.evidence += ' ' + wg::describePlace(place);
        finding.place = {.function = name.brief, .file = place.file, .line = place.line};
    }
    return cure != nullptr ? *cure->gain : Gain{kTuned, kTuned, kTuned};
}

std::optional<Finding> kernelFindingOf(const Evidence& evidence, const KernelGroup& group) {
    const Graph& graph = evidence.graph;
    const NameStats& largest = *group.members.front();
    const Name& name = evidence.catalog().name(largest.name);
    std::vector<bool> isMember(evidence.catalog().names.size());
    std::ranges::for_each(group.members, [&](const NameStats* member) { isMember[indexOf(member->name)] = true; });
    const auto isOwn = [&](const Node& node) {
        return node.step == Step::GpuEnd && isMember[indexOf(graph.contextOf(node).name)];
    };
    Finding finding{.rule = "top_kernel", .name = largest.name};
    const WorkTally work = evidence.tallyWork(finding, [&](NameId id) { return isMember[indexOf(id)]; });
    if (work.count == 0) {
        return std::nullopt;
    }
    const bool isGroup = group.members.size() > 1;
    finding.title = "Time goes into " + group.title;
    const std::string meanTime = formatDuration(work.ns / work.count);
    finding.evidence = fmt::format(
        "{} on the critical path for {}.{}",
        work.count == 1 ? fmt::format("One launch of {} is", meanTime)
                        : fmt::format("{} launches of {} on average are", formatCount(work.count), meanTime),
        evidence.describe(group.onPathNs), describeCaller(work));
    const KernelReport report = reportOnKernel(evidence.reader, largest.name, &largest);
    double factor = threshold::kLibraryKernelFactor;
    std::optional<Gain> gain;
    // The time of a kernel that waits for its pages says nothing of its code.
    if (work.faultingNs > work.ns / 2 && cureIn(report) == nullptr) {
        return std::nullopt;
    }
    if (!isUsersOwn(name.meaning.origin) || isLaunchedByLibrary(evidence, work.context)) {
        finding.evidence += " This is library code, so you can only change how it is called.";
        finding.change = changeForLibraryKernel(evidence, name, report.gpu);
        // Where the cause is known, far more than tuning is to be had.
        factor = finding.change.empty() ? factor : threshold::kTunedKernelFactor;
        finding.remedy = fmt::format("Making {} {}", isGroup ? "them" : "it",
                                     finding.change.empty() ? "25% shorter" : "twice as fast");
    } else if (isGroup) {
        finding.evidence += fmt::format(" The one that takes longest is {:.120}.", name.brief);
        finding.change = evidence.program.usesHip ? "" : "Collect their metrics to see what limits them.";
        finding.remedy = "Making them twice as fast";
        factor = threshold::kTunedKernelFactor;
    } else if (work.count >= threshold::kStretchKernels && work.ns / work.count < threshold::kTinyKernelNs &&
               !report.facts.hasCounters) {
        finding.evidence += " That is little more than an empty kernel takes.";
        finding.change = "Give each launch more work, so that fewer are needed, or fuse it with its neighbours.";
        finding.remedy = "Doing the same in half as many launches";
        factor = threshold::kTunedKernelFactor;
    } else {
        // Triton, Numba and the directives' compilers have no C++ to change.
        const bool isCuda = name.meaning.origin == Origin::Program &&
                            (!evidence.program.isEager() || name.full.find('(') != std::string::npos);
        gain = judgeOwnKernel(report, name, isCuda, finding);
        factor = 1 - gain->share;
        finding.change = evidence.program.usesHip ? "" : finding.change;
    }
    const auto savingAt = [&](double left) {
        return evidence.savingOf([&](NodeId, const Node& node) { return Edit{isOwn(node) ? left : 1}; });
    };
    finding.saving = savingAt(std::lerp(factor, 1.0, shareOf(work.faultingNs, work.ns)));
    // Some of its threads may run while others wait for their pages.
    if (work.faultingNs > 0) {
        finding.saving.widenTo(savingAt(factor).highNs);
    }
    // With one fault cured, another limit may come first.
    if (gain && gain->low < gain->high) {
        finding.saving.widenTo(gain->low > 0 && work.faultingNs == 0 ? savingAt(1 - gain->low).lowNs : 0);
        finding.saving.widenTo(gain->high > gain->share ? savingAt(1 - gain->high).highNs : finding.saving.ns);
    }
    return finding;
}

} // namespace

Findings findTopKernels(const Evidence& evidence) {
    Findings findings;
    const std::vector<KernelGroup> groups = groupsOnPath(evidence);
    for (const KernelGroup& group : std::span(groups).first(std::min(groups.size(), threshold::kTopKernels))) {
        if (std::optional<Finding> finding =
                evidence.isWorthSaying(group.onPathNs) ? kernelFindingOf(evidence, group) : std::nullopt) {
            findings.push_back(std::move(*finding));
        }
    }
    return findings;
}

} // namespace wg::bottlenecks
