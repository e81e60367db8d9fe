#include "core/import/nsys/nsys_call_stacks.h"

#include "core/import/common/launch_frames.h"
#include "core/import/nsys/nsys_call_chains.h"
#include "core/import/nsys/nsys_tables.h"
#include "core/model/kernel_names.h"

namespace wg {
namespace {

/// nsys takes the stacks of allocations too.
bool belongsToCudaOrNsys(const SourceFrame& frame) {
    return isLaunchMachinery(frame) || bareKernelName(frame.function).starts_with("cudaMalloc");
}

/// As in a recording, the caller ends up on top. Above it were CUDA, and host stubs that bear a kernel's name.
void dropFramesAboveCaller(std::vector<SourceFrame>& frames, const KernelNames& kernels) {
    // Not up to the last such frame: nsys also wraps the start of every thread.
    dropUpToLauncher(frames, std::ranges::find_if_not(frames, belongsToCudaOrNsys) - frames.begin(), kernels);
    while (frames.size() > 1 && kernels.contains(bareKernelName(frames.front().function))) {
        frames.erase(frames.begin());
    }
}

/// What to add to a call's `callchainId`. In nsys 2022.2 calls count their chains from 0, and the chains' table from 1.
std::int64_t chainIdOffset(NsysImport& job, NsysCallChains& chains) {
    ForeignTable table = job.table(nsys_table::kCalls);
    const Column chainId = table.column("callchainId");
    std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
    std::int64_t highest = 0;
    job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
        if (const MaybeInt id = row.maybeInteger(chainId)) {
            lowest = std::min(lowest, *id);
            highest = std::max(highest, *id);
        }
    });
    const bool isOneShort = lowest == 0 && !chains.contains(0) && highest < std::numeric_limits<std::int64_t>::max() &&
                            chains.contains(highest + 1);
    return isOneShort ? 1 : 0;
}

} // namespace

void readNsysCallStacks(NsysImport& job) {
    KernelNames kernels;
    NsysCallChains chains(job, "CUDA_CALLCHAINS",
                          [&](std::vector<SourceFrame>& frames) { dropFramesAboveCaller(frames, kernels); });
    if (chains.empty()) {
        return;
    }
    kernels = kernelNamesOf(job.writer.catalog());
    const std::int64_t offset = chainIdOffset(job, chains);

    // Old versions put the chain on a row of its own, which has the call's correlation id.
    ForeignTable table = job.table(nsys_table::kCalls);
    const Column chainId = table.column("callchainId");
    const Column thread = table.column("globalTid");
    const Column correlation = table.column("correlationId");
    job.rows.forEachUncounted(table, [&](const ForeignRow& row) {
        const CuptiEvents* events = job.processes.find(globalIdIn(row, thread));
        if (row.isNull(chainId) || row.uint32(correlation) == 0 || events == nullptr) {
            return;
        }
        if (const std::optional<StackId> stack = chains.find(row.integer(chainId) + offset).stack) {
            job.writer.addCallStack(
                {.process = events->process(), .correlation = row.uint32(correlation), .stack = *stack});
        }
    });
}

} // namespace wg
