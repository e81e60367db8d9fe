#include "core/analysis/host/host_profile.h"

#include "core/analysis/host/heaviest.h"
#include "core/analysis/host/idle_times.h"

namespace wg::host {
namespace {

std::vector<Function> functionsOf(const StackTable& table, std::span<const Times> timesByStack) {
    struct Tally {
        Function function;
        Heaviest<FrameIndex> line;
        Heaviest<FrameIndex> ownLine;
        Heaviest<Awaited> awaited;
        const Stack* countedFor = nullptr;
    };
    std::vector<Tally> tallies(table.functionCount);
    for (std::size_t number = 0; number < timesByStack.size(); ++number) {
        const Stack& stack = table.stacks[number];
        const Times& times = timesByStack[number];
        for (std::size_t depth = 0; depth < stack.frames.size() && times.ns > 0; ++depth) {
            Tally& tally = tallies[table.frameAt(stack, depth).function];
            // A recursive function counts once, at its innermost line.
            if (std::exchange(tally.countedFor, &stack) != &stack) {
                tally.function.total += times;
                tally.line.add(stack.frames[depth], times.ns);
            }
            if (depth == 0) {
                tally.function.self += times;
            }
            if (depth == stack.usersDepth) {
                tally.function.own += times;
                tally.ownLine.add(stack.frames[depth], times.ns);
            }
            if (depth == 0 || depth == stack.usersDepth) {
                tally.awaited.add(stack.awaited, times.waitingNs);
            }
        }
    }
    std::vector<Function> functions;
    for (Tally& tally : tallies) {
        if (const std::optional<FrameIndex> hottest = tally.line.key()) {
            tally.function.id = table.frames[*hottest].function;
            tally.function.source = table.frames[*hottest].source;
            tally.function.ownSource = table.frames[tally.ownLine.key().value_or(*hottest)].source;
            tally.function.awaited = tally.awaited.key().value_or(Awaited::Unknown);
            functions.push_back(std::move(tally.function));
        }
    }
    std::ranges::stable_sort(functions, std::greater(),
                             [](const Function& function) { return std::pair(function.self.ns, function.total.ns); });
    return functions;
}

} // namespace

std::vector<Function> HostProfile::usersFunctions() const {
    std::vector<Function> own;
    std::ranges::copy_if(functions, std::back_inserter(own), [](const Function& each) { return each.own.ns > 0; });
    std::ranges::stable_sort(own, std::greater(), [](const Function& each) { return each.own.ns; });
    return own;
}

std::map<std::int64_t, Times> HostProfile::linesOf(std::string_view file) const {
    std::map<std::int64_t, Times> byLine;
    for (std::size_t stack = 0; stack < times.size(); ++stack) {
        std::set<std::int64_t> lines;
        for (const FrameIndex frame : table.stacks[stack].frames) {
            const SourceFrame& source = table.frames[frame].source;
            if (times[stack].ns > 0 && source.file == file && lines.insert(source.line).second) {
                byLine[source.line] += times[stack];
            }
        }
    }
    return byLine;
}

HostProfile profileOf(SessionReader& reader, const Question& question, const Progress& progress) {
    constexpr std::int64_t kMomentsPerReport = 4096;
    const Session& session = reader.session();
    // The last sample lies at the session's very end.
    const SpanSet part = question.part.value_or(SpanSet::of({{0, session.index.wallNs + 1}}));
    const TimeSpan span = part.spans().empty() ? TimeSpan() : part.spans().front().united(part.spans().back());
    IdleTimes idleTimes(reader, part);
    HostStacks stacks(reader);
    HostProfile profile;
    std::map<ScopedId, Times> byThread;
    std::int64_t moments = 0;
    const auto take = [&](const Moment& moment) {
        if (++moments % kMomentsPerReport == 0) {
            progress(Stage::Analysing, std::max(shareOf(moment.span.startNs - span.startNs, span.durationNs()), 0.0));
        }
        IdleClock& idle = idleTimes.of(moment.thread.first);
        const bool startsIdle = moment.periodNs > 0 && idle.holds(moment.span.startNs);
        const std::int64_t idleNs = idle.overlapNs(moment.span) + (startsIdle ? moment.periodNs : 0);
        Times times = moment.timesOf(question.isOnlyWhileIdle ? idleNs : moment.nsWithin(part));
        times.idleNs = idleNs;
        byThread[moment.thread] += times;
        if (question.process && question.process != moment.thread.first) {
            return;
        }
        // A program with no symbols has no frames of its own, but its first thread still counts.
        const bool isFirstThread =
            moment.periodNs > 0 && session.catalog.process(moment.thread.first).pid == moment.thread.second;
        const bool isParked = times.waitingNs > 0 && !stacks.table().stacks[moment.stack].usersDepth && !isFirstThread;
        if (question.threads.empty() && isParked) {
            profile.parkedNs = saturatingAdd(profile.parkedNs, times.ns);
        } else if (question.threads.empty() || question.threads.contains(moment.thread)) {
            profile.times.resize(stacks.table().stacks.size());
            profile.times[moment.stack] += times;
            profile.all += times;
        }
    };
    const auto anyThread = [](ScopedId) { return true; };
    stacks.forEachSample(span, anyThread, take);
    // A sampled thread's time is counted already.
    stacks.forEachTraced(
        span, [sampled = byThread](ScopedId thread) { return !sampled.contains(thread); }, take);
    profile.table = std::move(stacks).table();
    profile.functions = functionsOf(profile.table, profile.times);
    for (const auto& [thread, times] : byThread) {
        profile.threads.push_back({thread, times});
    }
    std::ranges::stable_sort(profile.threads, std::greater(),
                             [](const ThreadTimes& each) { return each.times.ns - each.times.waitingNs; });
    return profile;
}

} // namespace wg::host
