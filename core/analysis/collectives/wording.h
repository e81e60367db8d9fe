#pragma once

#include "core/analysis/collectives/job.h"

// How the command line and the window put a job.
namespace wg::collectives {

/// "Rank 3"; or where the trace gives no number, "GPU 3" or "Process 4711".
std::string rankTitle(const Job& job, RankIndex index);
/// "the group '0' (4 ranks)".
std::string groupTitle(const Group& group);
/// "15.7 GB/s", in the decimal units of nccl-tests.
std::string formatBandwidth(double bytesPerS);
/// "8 ranks in 2 groups, with 24 collectives in 3 steps."
std::string describeJob(const Job& job);
/// Empty where the traces name every group.
std::string describeGroups(const Job& job);
/// "AllReduce 7 of the group '0' (4 ranks): Rank 2 comes last, after 500.0 us. The transfer takes 400.0 us."
std::string describeCollective(const Job& job, const Collective& collective);
/// What was done to the clocks, or what could be.
std::string describeClocks(const Job& job);

/// What to do for a session with no communication.
inline constexpr std::string_view kHowToGetCollectives =
    "NCCL's kernels are in any trace of the GPU; for MPI's calls, record with mpi in the list of --trace.";

} // namespace wg::collectives
