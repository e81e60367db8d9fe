#pragma once

#include "core/analysis/paging/scratch_vector.h"
#include "core/model/entities.h"
#include "core/model/source_frame.h"

// What a job's view needs of one recording. It grows with the communication calls, and not with the other events.
namespace wg::collectives {

/// With whom a rank's calls communicate, as far as its own trace says.
struct Channel {
    /// The same on all ranks of a communicator. Empty if the trace does not say.
    std::string key;
    /// What people call it.
    std::string name;
    /// Where `key` does not settle who takes part, this keeps a rank's calls apart: their stream, handle or peers.
    std::string lane;
    /// Of the communicator.
    MaybeInt size;
    /// Of a send or a receive: the other's rank in the job.
    MaybeInt peer;
    MaybeInt tag;
    bool isOnGpu = false;
    /// A thread of its own runs it, and the trace does not show whether the program waits meanwhile.
    bool isInBackground = false;

    auto operator<=>(const Channel&) const = default; // NOLINT(modernize-use-nullptr)
};

/// One rank's part in a collective.
struct Call {
    std::int64_t arrivalNs = 0;
    /// The kernel or the call. For one that does not block, the call that waits for it.
    TimeSpan span;
    /// How long the rank's GPU has computed before `span`, and within it.
    std::int64_t computeBeforeNs = 0;
    std::int64_t hiddenNs = 0;
    /// The rank's input.
    MaybeInt bytes;
    MaybeInt sequence;
    std::uint32_t channel = 0;
    EventId event{};
    TrackId track{};
    CollectiveOp op = CollectiveOp::Unknown;
    /// The input is `bytes` for each rank of the communicator.
    bool areBytesPerRank = false;

    [[nodiscard]] bool blocks() const { return arrivalNs == span.startNs; }
    [[nodiscard]] std::int64_t exposedNs() const { return span.durationNs() - hiddenNs; }
};

/// Something that a rank spends time on.
struct Activity {
    enum class Kind : std::uint8_t { Kernel, Range, Operator, TracedFunction, SampledLine };

    Kind kind = Kind::Kernel;
    /// The name is its `function`.
    SourceFrame place;
    /// Of a kernel: the operator or range that launched it.
    std::string launcher;
    /// Between each two of the trace's `edgesNs`.
    std::vector<float> timesNs;
};

/// One recording of one rank.
struct Trace {
    /// The file, where the job was not merged into one session.
    std::string file;
    ProcessId process{};
    /// Where that file's own time 0 lies.
    std::int64_t originNs = 0;
    TimeSpan span;
    /// Its start, and the ends of some of its calls.
    std::vector<std::int64_t> edgesNs;
    /// The largest.
    std::vector<Activity> activities;
};

/// A process that communicates, or one GPU of a process that drives several.
struct Rank {
    /// As the trace has it.
    MaybeInt givenNumber;
    MaybeInt pid;
    /// Only if its process has several.
    MaybeInt device;
    std::string host;
    /// Its times are known to be those of its machine's clock.
    bool isOnMachineClock = false;
    /// How far its clock ran ahead. That has been taken off its times.
    std::int64_t clockOffsetNs = 0;
    std::int64_t computeNs = 0;
    std::vector<Channel> channels;
    /// In the order of arrival.
    ScratchVector<Call> calls;
    /// In time order, and never none.
    std::vector<Trace> traces;

    [[nodiscard]] const Channel& channelOf(const Call& call) const { return channels[call.channel]; }
    [[nodiscard]] TimeSpan span() const { return traces.front().span.united(traces.back().span); }
    void moveBy(std::int64_t ns);
};

struct Digest {
    std::vector<Rank> ranks;
    /// The iterations of the main loop, if a range marks them.
    ScratchVector<TimeSpan> steps;
    std::int64_t wallNs = 0;
    /// Of its time 0: by the time of day, and by the source's own clock.
    MaybeInt epochStartNs;
    std::int64_t originNs = 0;
    bool isSimulated = false;
};

} // namespace wg::collectives
