#include "tests/support/loop_sessions.h"

#include "core/base/text.h"
#include "core/storage/session_writer.h"

namespace wg::test {

void writeLoopSession(const std::filesystem::path& path, const LoopProgram& program) {
    constexpr std::int64_t kCallNs = 100;
    std::filesystem::remove(path);
    SessionWriter writer(path, {"."});
    writer.info() = program.info;
    const ProcessId process = writer.addProcess({"host", 7, "loop"});
    writer.describeDevice({process, 0}, {program.gpu, 8, 0, 108});
    const TrackId thread = writer.track({process, 1});
    const TrackId stream = writer.track({process, {}, {}, 0, 1, 7});
    writer.add(
        {EventKind::RuntimeCall, {0, program.setUpNs}, thread, writer.name(EventKind::RuntimeCall, "cudaMalloc")});
    std::int64_t hostNs = program.setUpNs;
    std::int64_t gpuNs = 0;
    std::uint32_t correlation = 0;
    for (int turn = 0; turn < program.turns; ++turn) {
        const std::int64_t startNs = hostNs;
        for (const LoopProgram::Kernel& kernel : program.kernels) {
            for (int launch = 0; launch < kernel.launches; ++launch) {
                const std::int64_t durationNs = kernel.durationNs + (correlation == 0 ? program.coldStartNs : 0);
                writer.add({EventKind::RuntimeCall,
                            {hostNs, hostNs + kCallNs},
                            thread,
                            writer.name(EventKind::RuntimeCall, "cudaLaunchKernel"),
                            ++correlation});
                gpuNs = std::max(gpuNs, hostNs) + durationNs;
                hostNs += kCallNs;
                writer.add({EventKind::Kernel,
                            {gpuNs - durationNs, gpuNs},
                            stream,
                            writer.name(EventKind::Kernel, kernel.name),
                            correlation,
                            writer.detail(Launch{kernel.gridBlocks, 1, 1, 256, 1, 1, kernel.registers, 0, 0})});
            }
        }
        if (!program.runsAhead) {
            writer.add({EventKind::RuntimeCall,
                        {hostNs, std::max(gpuNs, hostNs)},
                        thread,
                        writer.name(EventKind::RuntimeCall, "cudaDeviceSynchronize"),
                        ++correlation});
            hostNs = std::max(gpuNs, hostNs) + program.hostNs;
        }
        if (!program.range.empty()) {
            writer.add({EventKind::Range,
                        {startNs, hostNs},
                        thread,
                        writer.name(EventKind::Range, replaced(program.range, "{}", std::to_string(turn)))});
        }
    }
    writer.finish(ignoreProgress);
}

} // namespace wg::test
