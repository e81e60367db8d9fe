#include "core/analysis/bottlenecks/rules/host_code.h"
#include "core/analysis/host/heaviest.h"
#include "core/analysis/host/wording.h"

namespace wg::bottlenecks {
namespace {

using StackTimes = std::map<host::StackIndex, host::Times>;

host::Times sumOf(const StackTimes& stacks) {
    host::Times sum;
    for (const auto& entry : stacks) {
        sum += entry.second;
    }
    return sum;
}

/// The innermost of the user's functions that much of the time lies in. Many small helpers thus make their caller the
/// culprit, while one large one is named itself.
std::optional<host::FunctionId> culpritAmong(const host::StackTable& table, const StackTimes& stacks) {
    struct Tally {
        std::int64_t ns = 0;
        std::size_t level = 0;
        const host::Stack* countedFor = nullptr;
    };
    std::map<host::FunctionId, Tally> tallies;
    for (const auto& [index, times] : stacks) {
        const host::Stack& stack = table.stacks[index];
        for (std::size_t depth = stack.usersDepth.value_or(stack.frames.size()); depth < stack.frames.size(); ++depth) {
            if (const host::Frame& frame = table.frameAt(stack, depth); frame.isUsers) {
                Tally& tally = tallies[frame.function];
                tally.ns = saturatingAdd(tally.ns, std::exchange(tally.countedFor, &stack) != &stack ? times.ns : 0);
                tally.level = std::max(tally.level, stack.frames.size() - depth);
            }
        }
    }
    const std::int64_t allNs = sumOf(stacks).ns;
    std::erase_if(tallies,
                  [allNs](const auto& entry) { return shareOf(entry.second.ns, allNs) < threshold::kCulpritShare; });
    const auto deepest = std::ranges::max_element(
        tallies, {}, [](const auto& entry) { return std::pair(entry.second.level, entry.second.ns); });
    return deepest == tallies.end() ? std::nullopt : std::optional(deepest->first);
}

/// What one function does in its stacks. Each part is the one with the most time.
struct Conduct {
    host::Heaviest<host::FrameIndex> line;
    /// The user's line that calls it.
    host::Heaviest<host::FrameIndex> caller;
    host::Heaviest<std::string> callee;
    host::Heaviest<Awaited> awaited;
    std::int64_t loadingNs = 0;
    std::int64_t messagingNs = 0;
    host::Times times;
};

Conduct conductOf(const host::StackTable& table, host::FunctionId function, const StackTimes& stacks) {
    Conduct conduct;
    for (const auto& [index, times] : stacks) {
        const host::Stack& stack = table.stacks[index];
        const auto own = std::ranges::find(stack.frames, function,
                                           [&](host::FrameIndex frame) { return table.frames[frame].function; });
        conduct.line.add(*own, times.ns);
        const auto caller = std::find_if(own, stack.frames.end(), [&](host::FrameIndex frame) {
            return table.frames[frame].isUsers && table.frames[frame].function != function;
        });
        if (caller != stack.frames.end()) {
            conduct.caller.add(*caller, times.ns);
        }
        if (const auto callee = table.calleeOf(stack, static_cast<std::size_t>(own - stack.frames.begin()))) {
            conduct.callee.add(host::nameOf(table.frames[*callee].source), times.ns);
        }
        conduct.awaited.add(stack.awaited, times.waitingNs);
        conduct.loadingNs = saturatingAdd(conduct.loadingNs, stack.loadsData ? times.ns : 0);
        // MPI spins while it waits.
        conduct.messagingNs = saturatingAdd(conduct.messagingNs, stack.awaited == Awaited::Ranks ? times.ns : 0);
        conduct.times += times;
    }
    return conduct;
}

/// What the thread that is waited for most likely does: the user's function that runs longest meanwhile.
std::string describeOthers(const Evidence& evidence, const HostWait& wait) {
    std::vector<TimeSpan> spans;
    std::set<ScopedId> waiters;
    for (const ThreadSpan& piece : wait.pieces) {
        spans.push_back(piece.span);
        waiters.insert(host::threadOf(evidence.catalog(), piece.track));
    }
    host::Question question{.part = SpanSet::of(std::move(spans))};
    std::ranges::set_difference(host::threadsWithStacks(evidence.setting.session), waiters,
                                std::inserter(question.threads, question.threads.end()));
    const std::vector<host::Function> functions =
        question.threads.empty() ? std::vector<host::Function>()
                                 : host::profileOf(evidence.reader, question, ignoreProgress).usersFunctions();
    const auto busiest = std::ranges::max_element(functions, {}, &host::Function::busyNs);
    if (busiest == functions.end() || shareOf(busiest->busyNs(), question.part->totalNs()) < threshold::kCulpritShare) {
        return "";
    }
    return fmt::format(" Meanwhile other threads spend {} in {}.", formatDuration(busiest->busyNs()),
                       host::titleOf(busiest->ownSource));
}

std::string_view changeForConduct(const Conduct& conduct, std::optional<Awaited> awaited) {
    if (conduct.loadingNs > conduct.times.ns / 2) {
        return kGiveLoaderWorkers;
    }
    if (conduct.messagingNs > conduct.times.ns / 2) {
        return kOverlapMessages;
    }
    if (!awaited) {
        return kMoveHostCode;
    }
    switch (*awaited) {
    case Awaited::Batch: return kSpeedUpWorkers;
    case Awaited::Sleep: return "Shorten the sleep or leave it out, or launch the next work before it.";
    case Awaited::Gil:
        return "Move the other threads' Python code into a process of its own, so that this one keeps the GIL.";
    case Awaited::File:
        return "Read ahead or write behind on another thread, or launch work that does not need the data first.";
    default: return "";
    }
}

Finding findingOfFunction(const Evidence& evidence, const SampledCode& code, std::optional<NameId> owner,
                          const HostWait& wait, const Conduct& conduct, std::int64_t idleNs) {
    const host::StackTable& table = code.table();
    const SourceFrame& line = table.frames[*conduct.line.key()].source;
    const auto shareText = [&](std::int64_t ns) { return fmt::format("{:.0f}%", 100 * shareOf(ns, conduct.times.ns)); };
    Finding finding{.rule = "host_code",
                    .title = "The GPU waits for the host in " + host::titleOf(line),
                    .remedy = std::string(kHostCodeRemedy),
                    .name = owner,
                    .place = line,
                    .spans = wait.spans};
    finding.evidence = fmt::format(
        "{} idle for {} while the host is running this function{} (estimated from {}).", gpuIs(evidence.analysis),
        evidence.describe(idleNs),
        owner ? fmt::format(", within {:.120}", shortTitleOf(evidence.analysis, evidence.catalog(), owner)) : "",
        counted(conduct.times.samples, "sample"));
    if (line.line > 0 && shareOf(conduct.line.ns(), conduct.times.ns) < threshold::kNearlyAll) {
        finding.evidence += fmt::format(" {} of those samples are on this line.", shareText(conduct.line.ns()));
    }
    std::optional<Awaited> awaited;
    if (conduct.times.waitingNs > conduct.times.ns / 2) {
        awaited = conduct.awaited.key();
        finding.evidence +=
            fmt::format(" In {} of the samples the thread {}.", shareText(conduct.awaited.ns()), describe(*awaited));
    } else if (shareOf(conduct.callee.ns(), conduct.times.ns) >= threshold::kNotableCallee) {
        finding.evidence += fmt::format(" For {} of its time, the function is calling {:.120}.",
                                        shareText(conduct.callee.ns()), *conduct.callee.key());
    }
    if (conduct.caller.ns() > conduct.times.ns / 2) {
        finding.evidence +=
            fmt::format(" It is called from {}.", host::titleOf(table.frames[*conduct.caller.key()].source));
    }
    if (awaited && awaited != Awaited::Sleep && awaited != Awaited::Gpu) {
        finding.evidence += describeOthers(evidence, wait);
    }
    finding.change = changeForConduct(conduct, awaited);
    return finding;
}

Estimate savingOfStacks(const Evidence& evidence, const SampledCode& code, std::optional<NameId> owner,
                        const std::function<bool(host::StackIndex)>& isWanted) {
    const NodeShares shares = code.sharesOf(isWanted);
    const Estimate saving = evidence.savingOf([&](NodeId id, const Node& node) {
        const bool isOwn = evidence.graph.contextOf(node).role == Role::HostCode &&
                           evidence.setting.blames[node.context].owner == owner;
        return Edit{isOwn ? 1.0 - shares.byNode[id] : 1.0};
    });
    return {saving.ns, saving.lowNs - shares.uncertaintyNs(saving.ns), saving.highNs + shares.uncertaintyNs(saving.ns)};
}

} // namespace

Findings findSampledFunctions(const Evidence& evidence, const SampledCode& code, std::optional<NameId> owner,
                              const HostWait& wait) {
    const host::StackTable& table = code.table();
    StackTimes rest = code.stacksWithin(wait.pieces);
    const std::int64_t sampledNs = sumOf(rest).ns;
    std::int64_t waitedNs = 0;
    for (const ThreadSpan& piece : wait.pieces) {
        waitedNs = saturatingAdd(waitedNs, piece.span.durationNs());
    }
    // Nsight Systems has no samples of a thread that waits, so its few may say nothing of the rest.
    const std::int64_t wholeNs = sampledNs < waitedNs / 2 ? waitedNs : sampledNs;
    Findings findings;
    while (findings.size() < threshold::kMostHostFindings) {
        const std::optional<host::FunctionId> culprit = culpritAmong(table, rest);
        if (!culprit) {
            break;
        }
        const auto isOfCulprit = [&](host::StackIndex stack) { return table.holds(stack, *culprit); };
        StackTimes own;
        for (auto stack = rest.begin(); stack != rest.end();) {
            isOfCulprit(stack->first) ? void(own.insert(rest.extract(stack++))) : void(++stack);
        }
        const Conduct conduct = conductOf(table, *culprit, own);
        const auto idleNs =
            static_cast<std::int64_t>(static_cast<double>(wait.idleNs) * shareOf(conduct.times.ns, wholeNs));
        if (conduct.times.samples < threshold::kLeastSamples || !evidence.isWorthSaying(idleNs)) {
            break;
        }
        Finding& finding = findings.emplace_back(findingOfFunction(evidence, code, owner, wait, conduct, idleNs));
        finding.saving =
            savingOfStacks(evidence, code, owner, [&](host::StackIndex stack) { return own.contains(stack); });
        // However the samples fell, no more can be saved than the GPU is idle.
        finding.saving = finding.saving.cappedAt(wait.allIdleNs);
    }
    // With most of the time unexplained, the plain finding says more.
    return sumOf(rest).ns + (wholeNs - sampledNs) > wholeNs / 2 ? Findings() : findings;
}

} // namespace wg::bottlenecks
