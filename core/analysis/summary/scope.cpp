#include "core/analysis/summary/scope.h"

#include "core/analysis/summary/capture_traces.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/time_text.h"
#include "core/storage/event_filter.h"

#include <fmt/format.h>

#include <charconv>

namespace wg {
namespace {

[[noreturn]] void throwNoSuchRange(const Session& session, const std::string& wanted) {
    std::vector<std::string> ranges;
    for (const Name& name : session.catalog.names) {
        if (name.kind == EventKind::Range) {
            ranges.emplace_back(name.stem().substr(0, 100));
        }
    }
    throw Error("'{}' has no range named '{}'. {}", session.title(), wanted,
                ranges.empty() ? "It has no NVTX ranges."
                               : fmt::format("The nearest: {}.", fmt::join(nearestWords(wanted, ranges), ", ")));
}

/// A range begins on the GPU once the work launched before it is done.
SpanSet gpuSpansOf(SessionReader& reader, const PagedArray<RangeInstance>& inHostOrder) {
    std::vector<RangeInstance> instances(inHostOrder.begin(), inHostOrder.end());
    const auto firstWorkNs = [](const RangeInstance& each) { return each.gpu.value_or(each.host).startNs; };
    std::ranges::stable_sort(instances, {}, firstWorkNs);
    std::vector<TimeSpan> spans;
    std::int64_t busyUntilNs = 0;
    const auto settleUpTo = [&](std::int64_t ns) {
        while (spans.size() < instances.size() && firstWorkNs(instances[spans.size()]) <= ns) {
            const RangeInstance& each = instances[spans.size()];
            spans.push_back({std::min(std::max(each.host.startNs, busyUntilNs), firstWorkNs(each)), each.endNs()});
        }
    };
    forEachAllowed(reader, {kindsOf({EventKind::Kernel, EventKind::Memcpy, EventKind::Memset, EventKind::Graph})},
                   [&](const IndexEntry& entry, std::int64_t) {
                       settleUpTo(entry.span.startNs);
                       busyUntilNs = std::max(busyUntilNs, entry.span.endNs);
                   });
    settleUpTo(kMaxSessionNs);
    return SpanSet::of(std::move(spans));
}

Scope scopeOfRange(SessionReader& reader, const std::string& range) {
    const PagedArray<RangeInstance> instances = rangeInstances(reader, rangesNamed(reader.session().catalog, range));
    if (instances.empty()) {
        throwNoSuchRange(reader.session(), range);
    }
    Scope scope{gpuSpansOf(reader, instances), {}, iterationsOf(instances, range)};
    for (const RangeInstance& instance : instances) {
        scope.host.add(instance.host);
    }
    // A range that occurs once is a phase, which may hold the loop.
    if (scope.iterations.spans.size() == 1) {
        scope.iterations = findIterations(reader);
        scope.keepWithin({instances.front().host.startNs, instances.back().endNs()});
    }
    return scope;
}

} // namespace

void Limits::setWarmUp(std::string_view text) {
    constexpr std::size_t kMostDigits = 12;
    if (text.find_first_not_of("0123456789") == std::string_view::npos && text.size() <= kMostDigits) {
        std::from_chars(text.data(), text.data() + text.size(), warmUpIterations);
    } else {
        warmUpNs = parseTimeNs(text);
    }
}

void Scope::keepWithin(TimeSpan bounds) {
    gpu.keepWithin(bounds);
    host.keepWithin(bounds);
    std::size_t kept = 0;
    for (const TimeSpan span : iterations.spans) {
        if (span.united(bounds) == bounds) {
            iterations.spans[kept++] = span;
        }
    }
    iterations.spans.truncate(kept);
}

Scope scopeOf(SessionReader& reader, const Limits& limits) {
    const Session& session = reader.session();
    if (!session.hasTimeline() && limits != Limits()) {
        throw Error("'{}' has counters and no timeline, so it cannot be limited to a part of the run.",
                    session.title());
    }
    Scope scope;
    if (limits.range.empty()) {
        scope.gpu.add(spanOfRun(reader));
        scope.host = scope.gpu;
        scope.iterations = findIterations(reader);
    } else {
        scope = scopeOfRange(reader, limits.range);
    }
    if (limits.time) {
        scope.keepWithin(*limits.time);
    }
    if (limits.warmUpNs > 0) {
        scope.keepWithin({saturatingAdd(mainGpuSpan(session.index).startNs, limits.warmUpNs), kMaxSessionNs});
    }
    if (const PagedArray<TimeSpan>& iterations = scope.iterations.spans; limits.warmUpIterations > 0) {
        if (std::ssize(iterations) <= limits.warmUpIterations) {
            throw Error("'{}' has {}, so {} cannot be skipped as warm-up. Give a time instead, such as 200ms.",
                        session.title(), counted(std::ssize(iterations), "iteration"), limits.warmUpIterations);
        }
        scope.keepWithin({iterations[static_cast<std::size_t>(limits.warmUpIterations)].startNs, kMaxSessionNs});
    }
    return scope;
}

} // namespace wg
