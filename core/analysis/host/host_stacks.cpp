#include "core/analysis/host/host_stacks.h"

#include "core/analysis/host/sample_joiner.h"
#include "core/base/text.h"
#include "core/storage/event_filter.h"

#include <fmt/format.h>

#include <set>

namespace wg::host {
namespace {

/// Enough for a median.
constexpr std::size_t kMostGapsForPeriod = 5000;

bool hasRowOf(const Session& session, RowKind kind) {
    return std::ranges::count(session.index.rows, kind, &Row::kind) > 0;
}

bool loadsData(const SourceFrame& frame) {
    return frame.file.ends_with("torch/utils/data/_utils/fetch.py");
}

/// A traced function has no state, but some only ever wait.
std::optional<Awaited> awaitedByTraced(const SourceFrame& frame) {
    if (frame.function == "<built-in function sleep>") {
        return Awaited::Sleep;
    }
    const bool isLock = frame.function.starts_with("<built-in method acquire of _thread.") ||
                        (frame.file == "threading.py" && frame.function == "wait");
    return isLock ? std::optional(Awaited::Thread) : std::nullopt;
}

/// The traced functions that are open in one thread.
class OpenCalls {
public:
    /// Gives the time up to `ns` to the innermost of them, closing each as it ends.
    void advanceTo(std::int64_t ns, ScopedId thread, const HostStacks::Visitor& visit) {
        while (!m_calls.empty()) {
            const auto [endNs, stack] = m_calls.back();
            if (const std::int64_t untilNs = std::min(endNs, ns); untilNs > m_nowNs) {
                visit({.thread = thread, .span = {std::exchange(m_nowNs, untilNs), untilNs}, .stack = stack});
            }
            if (endNs > ns) {
                break;
            }
            m_calls.pop_back();
        }
        m_nowNs = ns;
    }

    [[nodiscard]] std::optional<StackIndex> innermost() const {
        return m_calls.empty() ? std::nullopt : std::optional(m_calls.back().second);
    }
    [[nodiscard]] std::size_t depth() const { return m_calls.size(); }
    void open(std::int64_t endNs, StackIndex stack) { m_calls.emplace_back(endNs, stack); }

private:
    std::vector<std::pair<std::int64_t, StackIndex>> m_calls;
    std::int64_t m_nowNs = 0;
};

} // namespace

std::optional<FrameIndex> StackTable::calleeOf(const Stack& stack, std::size_t depth) const {
    const bool isPython = frameAt(stack, depth).source.language == Language::Python;
    while (depth-- > 0) {
        const SourceFrame& frame = frameAt(stack, depth).source;
        const bool isGlue = frame.function.empty() ||
                            holdsAny(frame.function, {"vectorcall", "__Pyx_", "pybind11::", "nanobind::", "ffi_call",
                                                      "_ctypes_", "PyCFuncPtr_call"});
        if (!isPython || !isGlue || depth == 0) {
            return stack.frames[depth];
        }
    }
    return std::nullopt;
}

bool hasSamples(const Session& session) {
    return hasRowOf(session, RowKind::CpuSamples);
}

bool hasStacks(const Session& session) {
    return hasSamples(session) || hasRowOf(session, RowKind::Python);
}

std::vector<ScopedId> threadsWithStacks(const Session& session) {
    std::set<ScopedId> threads;
    for (const Row& row : session.index.rows) {
        if (row.kind == RowKind::CpuSamples || row.kind == RowKind::Python) {
            threads.insert(threadOf(session.catalog, row.track));
        }
    }
    return {threads.begin(), threads.end()};
}

FrameIndex HostStacks::indexOfFrame(const SourceFrame& frame) {
    // A native function's lines may lie in several files.
    const std::string function =
        frame.function + '\0' + (frame.language == Language::Python ? frame.file : frame.module);
    const auto [found, isNew] = m_frames.try_emplace(fmt::format("{}{}:{}", function, frame.file, frame.line),
                                                     static_cast<FrameIndex>(m_table.frames.size()));
    if (isNew) {
        m_table.frames.push_back(
            {frame, m_functions.try_emplace(function, static_cast<FunctionId>(m_functions.size())).first->second,
             isUsers(frame)});
        m_table.functionCount = m_functions.size();
    }
    return found->second;
}

void HostStacks::addStack(std::span<const SourceFrame> frames) {
    Stack stack{.usersDepth = usersFrameOf(frames),
                .awaited = awaitedBy(frames),
                .loadsData = std::ranges::any_of(frames, loadsData)};
    for (const SourceFrame& frame : frames) {
        stack.frames.push_back(indexOfFrame(frame));
    }
    m_table.stacks.push_back(std::move(stack));
}

StackIndex HostStacks::stackOfSample(const Event& sample) {
    const auto [found, isNew] =
        m_sampled.try_emplace({sample.stack, sample.name}, static_cast<StackIndex>(m_table.stacks.size()));
    if (isNew) {
        const std::vector<SourceFrame> frames =
            sample.stack ? m_reader.stacks().frames(*sample.stack) : std::vector<SourceFrame>();
        if (frames.empty()) {
            m_table.stacks.push_back({.frames = {indexOfFrame({.function = m_catalog.name(sample.name).full})}});
        } else {
            addStack(frames);
        }
    }
    return found->second;
}

StackIndex HostStacks::stackOfBoth(StackIndex native, StackIndex python) {
    const auto [found, isNew] = m_joined.try_emplace({native, python}, static_cast<StackIndex>(m_table.stacks.size()));
    if (isNew) {
        std::vector<SourceFrame> frames;
        const auto append = [&](StackIndex stack) {
            std::ranges::transform(m_table.stacks[stack].frames, std::back_inserter(frames),
                                   [this](FrameIndex frame) { return m_table.frames[frame].source; });
        };
        append(native);
        // Python's frames take the place of the interpreter's, and of all that is outside them.
        frames.erase(std::ranges::find_if(frames, isOfInterpreter), frames.end());
        append(python);
        addStack(frames);
    }
    return found->second;
}

StackIndex HostStacks::stackOfCall(std::optional<StackIndex> caller, NameId function) {
    const auto [found, isNew] =
        m_traced.try_emplace({caller, function}, static_cast<StackIndex>(m_table.stacks.size()));
    if (isNew) {
        SourceFrame frame = pythonFrameOf(m_catalog.name(function).full);
        // "<built-in method to of Tensor object at 0x7f3a…>" is one function, whatever its object.
        if (const std::size_t address = frame.function.rfind(" at 0x");
            address != std::string::npos && frame.file.empty()) {
            frame.function.replace(address, std::string::npos, ">");
        }
        Stack stack = caller ? m_table.stacks[*caller] : Stack();
        stack.frames.insert(stack.frames.begin(), indexOfFrame(frame));
        stack.awaited = awaitedByTraced(frame).value_or(Awaited::Unknown);
        if (isUsers(frame)) {
            stack.usersDepth = 0;
        } else if (stack.usersDepth) {
            ++*stack.usersDepth;
        }
        m_table.stacks.push_back(std::move(stack));
    }
    return found->second;
}

Language HostStacks::languageOf(StackIndex stack) const {
    return m_table.frameAt(m_table.stacks[stack], 0).source.language;
}

/// Nsight Systems samples native code and Python apart, each at a rate of its own.
std::map<HostStacks::SamplerKey, std::int64_t> HostStacks::inferPeriods() {
    std::map<SamplerKey, std::vector<std::int64_t>> gapsNs;
    std::map<std::pair<TrackId, Language>, std::int64_t> lastNs;
    std::map<ProcessId, std::size_t> seen;
    forEachAllowed(m_reader, {.kinds = kindsOf({EventKind::CpuSample})}, [&](const IndexEntry& entry, std::int64_t) {
        const ProcessId process = threadOf(m_catalog, entry.track).first;
        if (++seen[process] > kMostGapsForPeriod) {
            return;
        }
        const Language language = languageOf(stackOfSample(m_reader.events().event(entry.id)));
        const auto [last, isFirst] = lastNs.try_emplace({entry.track, language}, entry.span.startNs);
        if (!isFirst && entry.span.startNs > last->second) {
            gapsNs[{process, language}].push_back(entry.span.startNs - std::exchange(last->second, entry.span.startNs));
        }
    });
    std::map<SamplerKey, std::int64_t> periodsNs;
    for (auto& [key, gaps] : gapsNs) {
        const auto median = gaps.begin() + std::ssize(gaps) / 2;
        std::ranges::nth_element(gaps, median);
        periodsNs[key] = std::min<std::int64_t>(*median, std::numeric_limits<std::uint32_t>::max());
    }
    return periodsNs;
}

void HostStacks::forEachSample(TimeSpan span, const ThreadFilter& isWanted, const Visitor& visit) {
    // Nsight Systems' default, for a process with too few samples to tell.
    constexpr std::int64_t kUsualPeriodNs = 1'000'000;
    if (!m_inferredPeriodsNs) {
        m_inferredPeriodsNs =
            m_catalog.info.source == "warpglass" ? std::map<SamplerKey, std::int64_t>() : inferPeriods();
    }
    std::map<ScopedId, SampleJoiner> joiners;
    forEachAllowed(
        m_reader, {.kinds = kindsOf({EventKind::CpuSample}), .range = span},
        [&](const IndexEntry& entry, std::int64_t) {
            const ScopedId thread = threadOf(m_catalog, entry.track);
            if (!isWanted(thread)) {
                return;
            }
            const StoredEvent sample = m_reader.events().event(entry.id);
            Moment moment{thread, sample.span, samplePeriodNsOf(sample), stackOfSample(sample), threadStateOf(sample)};
            if (moment.periodNs > 0) {
                visit(moment);
                return;
            }
            const Language language = languageOf(moment.stack);
            moment.periodNs = m_inferredPeriodsNs->try_emplace({thread.first, language}, kUsualPeriodNs).first->second;
            SampleJoiner& joiner = joiners[thread];
            if (language == Language::Python) {
                const SampleJoiner::Joined joined = joiner.addPython(moment);
                const bool isStateKnown = m_inferredPeriodsNs->contains({thread.first, Language::Native});
                moment.state = isStateKnown ? joined.state : ThreadState::Unknown;
                moment.stack = joined.native ? stackOfBoth(*joined.native, moment.stack) : moment.stack;
                visit(moment);
            } else if (joiner.addNative(moment)) {
                visit(moment);
            }
        });
}

void HostStacks::forEachTraced(TimeSpan span, const ThreadFilter& isWanted, const Visitor& visit) {
    // Each stack holds its frames, so deeper calls count as their caller.
    constexpr std::size_t kDeepestCall = 1000;
    const auto visitWithState = [&](Moment moment) {
        moment.state = m_table.stacks[moment.stack].awaited != Awaited::Unknown ? ThreadState::Waiting : moment.state;
        visit(moment);
    };
    std::map<ScopedId, OpenCalls> threads;
    forEachAllowed(m_reader, {.kinds = kindsOf({EventKind::PythonFrame}), .range = span},
                   [&](const IndexEntry& entry, std::int64_t) {
                       if (const ScopedId thread = threadOf(m_catalog, entry.track); isWanted(thread)) {
                           OpenCalls& calls = threads[thread];
                           calls.advanceTo(entry.span.startNs, thread, visitWithState);
                           if (calls.depth() < kDeepestCall) {
                               calls.open(entry.span.endNs, stackOfCall(calls.innermost(), entry.name));
                           }
                       }
                   });
    for (auto& [thread, calls] : threads) {
        calls.advanceTo(kMaxSessionNs, thread, visitWithState);
    }
}

} // namespace wg::host
