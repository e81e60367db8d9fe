#pragma once

#include "core/analysis/operators/part.h"
#include "core/analysis/operators/session_walk.h"

namespace wg::operators {

inline constexpr double kNsPerS = 1e9;

/// What some operators had to do, and how near that came to the GPU's peaks. Unknown parts are left out of the sums.
struct Arithmetic {
    std::optional<double> flops;
    std::optional<double> bytes;
    /// The part of those two that ran on a GPU.
    double gpuFlops = 0;
    double gpuBytes = 0;
    /// The GPU time of the operators whose limits are known, and the least that it could have been.
    double judgedNs = 0;
    double leastNs = 0;
    /// Parts of `judgedNs`. A kernel that only prepares an operator's work is in neither.
    double computeBoundNs = 0;
    double memoryBoundNs = 0;
    /// The GPU time of products, convolutions and attention, and the part of it whose cost is unknown.
    double matrixNs = 0;
    double uncountedMatrixNs = 0;
    /// The least time of the arithmetic alone.
    double leastComputeNs = 0;

    /// Then the sums are too low to be given as totals.
    [[nodiscard]] bool lacksMatrixWork() const;
    Arithmetic& operator+=(const Arithmetic& other);
};

/// By the name of the work and that of the operator which launched it, if any.
WorkClass classOfWork(const NameClass& work, const Label* launcher);

/// What the host did in one context.
struct HostCell {
    std::int64_t ns = 0;
    /// By the sort of the event that entered it.
    std::array<std::int64_t, kSortCount> calls{};
    std::int64_t backwardCalls = 0;
    /// Of an operator that launched nothing, and so ran on the CPU.
    Arithmetic arithmetic;
};

/// The GPU work of one name that was launched in one context, on one stream.
struct WorkCell {
    ContextId context{};
    NameId name{};
    TrackId track{};
    WorkClass workClass = WorkClass::Other;
    /// That of the operator whose cost it has a part of.
    std::optional<ContextId> owner;
    std::int64_t ns = 0;
    std::int64_t launches = 0;
    Arithmetic arithmetic;
    /// The rate that its arithmetic was judged by.
    std::optional<double> peakFlopsPerS;
};

/// The arithmetic of one steady iteration against its wall time; with no loop, that of the whole part.
struct Utilisation {
    std::int64_t iterations = 0;
    double wallNs = 0;
    /// For each GPU.
    double flops = 0;
    /// Then `flops` is only a part of them.
    bool lacksMatrixWork = false;
    /// Empty unless the peaks are known, and the cost of most of the GPUs' work.
    std::optional<double> peakShare;
};

/// Time and arithmetic by context. Its size follows the program's code, and not the length of the run.
struct WorkProfile {
    explicit WorkProfile(const Session& itsSession) : session(itsSession), contexts(session) {}

    const Session& session;
    Contexts contexts;
    /// By context.
    std::vector<HostCell> host;
    std::vector<WorkCell> work;
    Replays replays;
    std::optional<Utilisation> utilisation;
};

WorkProfile profileWork(SessionReader& reader, const Part& part, const Progress& progress);

} // namespace wg::operators
