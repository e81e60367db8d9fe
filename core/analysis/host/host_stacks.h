#pragma once

#include "core/base/text_map.h"
#include "core/model/cpu_sample.h"
#include "core/model/frame_origin.h"
#include "core/model/span_set.h"
#include "core/storage/session.h"

// Where the host's threads were, alike from our samples, from Nsight Systems' and from PyTorch's traced Python frames.
namespace wg::host {

using FunctionId = std::uint32_t;
using FrameIndex = std::uint32_t;
using StackIndex = std::uint32_t;

/// One line of one function.
struct Frame {
    SourceFrame source;
    FunctionId function = 0;
    bool isUsers = false;
};

struct Stack {
    /// Innermost first, and never none.
    std::vector<FrameIndex> frames;
    /// See `usersFrameOf`.
    std::optional<std::size_t> usersDepth;
    /// What the thread waits for, if it waits.
    Awaited awaited = Awaited::Unknown;
    /// PyTorch's DataLoader makes a batch in this very thread.
    bool loadsData = false;
};

/// Only those that have been come across.
struct StackTable {
    std::vector<Frame> frames;
    std::vector<Stack> stacks;
    std::size_t functionCount = 0;

    [[nodiscard]] const Frame& frameAt(const Stack& stack, std::size_t depth) const {
        return frames[stack.frames[depth]];
    }
    /// What the frame at `depth` calls, as its author would say: past the glue between Python and native code.
    [[nodiscard]] std::optional<FrameIndex> calleeOf(const Stack& stack, std::size_t depth) const;
    [[nodiscard]] bool holds(StackIndex stack, FunctionId function) const {
        return std::ranges::any_of(stacks[stack].frames,
                                   [&](FrameIndex frame) { return frames[frame].function == function; });
    }
};

/// A thread's wall time, summed over threads.
struct Times {
    std::int64_t ns = 0;
    /// Of that: a GPU of its process was idle; and the thread was known to wait.
    std::int64_t idleNs = 0;
    std::int64_t waitingNs = 0;
    /// 0 for traced functions.
    std::int64_t samples = 0;

    Times& operator+=(const Times& other) {
        return *this = {saturatingAdd(ns, other.ns), saturatingAdd(idleNs, other.idleNs),
                        saturatingAdd(waitingNs, other.waitingNs), saturatingAdd(samples, other.samples)};
    }
};

/// A sample, or a stretch in which a traced function itself ran.
struct Moment {
    ScopedId thread;
    TimeSpan span;
    /// What a sample stands for beyond its span. 0 for a traced function.
    std::int64_t periodNs = 0;
    StackIndex stack = 0;
    ThreadState state = ThreadState::Unknown;

    /// A sample's period counts wholly or not at all. Spread out, it would blur work and gaps that are shorter.
    [[nodiscard]] std::int64_t nsWithin(const SpanSet& part) const {
        return part.overlapNs(span) + (part.touch({span.startNs, span.startNs}) ? periodNs : 0);
    }
    [[nodiscard]] std::int64_t nsWithin(TimeSpan part) const {
        return part.overlapNs(span) + (span.startNs >= part.startNs && span.startNs < part.endNs ? periodNs : 0);
    }
    /// Of so much of it.
    [[nodiscard]] Times timesOf(std::int64_t ns) const {
        return {.ns = ns,
                .waitingNs = state == ThreadState::Waiting ? ns : 0,
                .samples = periodNs > 0 ? (ns + periodNs / 2) / periodNs : 0};
    }
};

inline ScopedId threadOf(const Catalog& catalog, TrackId track) {
    return {catalog.track(track).process, catalog.track(track).thread.value_or(0)};
}

bool hasSamples(const Session& session);
/// Samples or traced functions.
bool hasStacks(const Session& session);
std::vector<ScopedId> threadsWithStacks(const Session& session);

class HostStacks {
public:
    using Visitor = std::function<void(const Moment&)>;
    using ThreadFilter = std::function<bool(ScopedId thread)>;

    explicit HostStacks(SessionReader& reader) : m_reader(reader), m_catalog(reader.session().catalog) {}

    /// Those that touch `span`, in the order of their starts.
    void forEachSample(TimeSpan span, const ThreadFilter& isWanted, const Visitor& visit);
    /// Those of each thread are in order.
    void forEachTraced(TimeSpan span, const ThreadFilter& isWanted, const Visitor& visit);

    [[nodiscard]] const StackTable& table() const& { return m_table; }
    [[nodiscard]] StackTable table() && { return std::move(m_table); }

private:
    using SamplerKey = std::pair<ProcessId, Language>;

    FrameIndex indexOfFrame(const SourceFrame& frame);
    void addStack(std::span<const SourceFrame> frames);
    StackIndex stackOfSample(const Event& sample);
    StackIndex stackOfCall(std::optional<StackIndex> caller, NameId function);
    StackIndex stackOfBoth(StackIndex native, StackIndex python);
    [[nodiscard]] Language languageOf(StackIndex stack) const;
    std::map<SamplerKey, std::int64_t> inferPeriods();

    SessionReader& m_reader;
    const Catalog& m_catalog;
    StackTable m_table;
    TextMap<FrameIndex> m_frames;
    TextMap<FunctionId> m_functions;
    std::map<std::pair<std::optional<StackId>, NameId>, StackIndex> m_sampled;
    std::map<std::pair<std::optional<StackIndex>, NameId>, StackIndex> m_traced;
    std::map<std::pair<StackIndex, StackIndex>, StackIndex> m_joined;
    std::optional<std::map<SamplerKey, std::int64_t>> m_inferredPeriodsNs;
};

} // namespace wg::host
