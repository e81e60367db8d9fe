#pragma once

#include "core/analysis/host/host_stacks.h"

#include <set>

namespace wg::host {

struct Question {
    /// Empty for the whole session.
    std::optional<SpanSet> part;
    bool isOnlyWhileIdle = false;
    /// Empty for all. Threads that are parked count only where they are chosen.
    std::set<ScopedId> threads;
    /// Empty for all.
    std::optional<ProcessId> process;
};

struct Function {
    FunctionId id = 0;
    /// With its hottest line.
    SourceFrame source;
    /// Where it is the innermost frame; anywhere on the stack; and the innermost of the user's own.
    Times self;
    Times total;
    Times own;
    /// Of `own`, or else of `self`: what most of the waiting is for.
    Awaited awaited = Awaited::Unknown;
    /// The hottest line of `own`, where there is any.
    SourceFrame ownSource;

    /// Empty unless it waits for most of those times.
    [[nodiscard]] std::optional<Awaited> awaitedIn(const Times& times) const {
        return times.waitingNs > times.ns / 2 ? std::optional(awaited) : std::nullopt;
    }
    /// `own`, less the time in which it waits for other threads or processes, and so is not what holds things up.
    [[nodiscard]] std::int64_t busyNs() const {
        const bool awaitsOthers = awaited == Awaited::Thread || awaited == Awaited::Message ||
                                  awaited == Awaited::Batch || awaited == Awaited::Child;
        return own.ns - (awaitsOthers ? own.waitingNs : 0);
    }
};

struct ThreadTimes {
    ScopedId thread;
    Times times;
};

struct HostProfile {
    StackTable table;
    /// By stack.
    std::vector<Times> times;
    /// Those with any time, the largest self time first.
    std::vector<Function> functions;
    /// Also those that were not chosen. The longest running first.
    std::vector<ThreadTimes> threads;
    Times all;
    /// Left out: threads other than a process's first, while they wait outside the user's code, as idle pools do.
    std::int64_t parkedNs = 0;

    /// Those with time of their own, the largest first.
    [[nodiscard]] std::vector<Function> usersFunctions() const;
    /// By line, of the stacks that pass through a file. Each counts once for a line.
    [[nodiscard]] std::map<std::int64_t, Times> linesOf(std::string_view file) const;
};

HostProfile profileOf(SessionReader& reader, const Question& question, const Progress& progress);

} // namespace wg::host
