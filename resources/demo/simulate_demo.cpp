// Writes the demo session: the calls of `pipeline naive`, played against a made-up GPU. Usage: simulate-demo OUT
#include "core/formats/cupti_events.h"
#include "core/store/files.h"
#include "resources/examples/pipeline_shape.h"

#include <iostream>
#include <random>

namespace wg {
namespace {

using namespace pipeline;

constexpr std::uint32_t kThread = 4242;
constexpr std::int64_t kContext = 1;
constexpr std::int64_t kStream = 7;
constexpr std::int64_t kContextSync = 4;
constexpr std::int64_t kPageable = 1;
constexpr std::int64_t kOnDevice = 3;

/// One host thread and one stream, each with its own clock.
class Simulation {
public:
    explicit Simulation(SessionWriter& writer)
        : m_writer(writer), m_events(writer, writer.addProcess({"", kThread, "pipeline naive (simulated)"})) {
        writer.nameThread({m_events.process(), kThread}, "pipeline");
        writer.describeDevice({m_events.process(), 0},
                              {"Simulated GPU", 8, 6, 48, std::int64_t{8} << 30, 448'000'000'000, 4 << 20, 1'700'000, 2,
                               32, 48, 16, 65536, 65536, 102'400, 49152, 1024});
        m_events.addContext(kContext, 0, kStream);
    }

    void run() {
        range("set-up", [&] {
            call("cudaMalloc", 92'000'000);
            call("cudaMalloc", 110'000);
            m_events.addMemset(enqueue(call("cudaMemsetAsync", 14'000), 42'000), kBatchBytes,
                               {{}, {}, kOnDevice, {}, {}, {}, {}});
            m_hostNs += about(6'000'000);
        });
        for (int batch = 0; batch < kBatches; ++batch) {
            range("batch", [&] { runBatch(); });
        }
        call("cudaGetLastError", 200);
        synchronise();
        range("verify", [&] { m_hostNs += about(21'000'000); });
    }

private:
    void runBatch() {
        constexpr int kTiles = kSide / kTileSide;
        constexpr int kBlocks = kBatchFloats / kBlockThreads;
        range("upload", [&] {
            copy({1, kPageable, kOnDevice, {}, {}, {}, {}}, 1'650'000);
            synchronise();
        });
        range("transpose", [&] {
            launchAndWait("_ZN8pipeline14transposeNaiveEPKfPf", kTiles, kTiles, kTileSide, kTileSide, 410'000);
        });
        range("scale", [&] {
            for (int slice = 0; slice < kSlices; ++slice) {
                launchAndWait("_ZN8pipeline5scaleEPf", kBlocks / kSlices, 1, kBlockThreads, 1, 2600);
            }
        });
        range("smooth", [&] { launchAndWait("_ZN8pipeline6smoothEPff", kBlocks, 1, kBlockThreads, 1, 290'000); });
        range("download", [&] { copy({2, kOnDevice, kPageable, {}, {}, {}, {}}, 1'900'000); });
    }

    /// Up to a tenth longer, and now and then much longer.
    std::int64_t about(std::int64_t ns) {
        const auto permille =
            static_cast<std::int64_t>(m_random() % 50 + m_random() % 50 + (m_random() % 40 == 0 ? 350 : 0));
        return ns + ns * permille / 1000;
    }

    void range(std::string_view name, const std::function<void()>& body) {
        const std::int64_t startNs = m_hostNs += 300;
        body();
        m_writer.add({EventKind::Range,
                      {startNs, m_hostNs += 300},
                      m_events.threadTrack(kThread),
                      m_writer.name(EventKind::Range, name),
                      0,
                      {},
                      {}});
    }

    TimeSpan callUntil(std::string_view name, std::int64_t endNs) {
        const TimeSpan span{m_hostNs + 400, endNs};
        m_events.addCall(EventKind::RuntimeCall, span, m_writer.name(EventKind::RuntimeCall, name), kThread,
                         ++m_correlation, 0);
        m_hostNs = endNs;
        return span;
    }

    TimeSpan call(std::string_view name, std::int64_t ns) { return callUntil(name, m_hostNs + 400 + about(ns)); }

    GpuWork enqueue(TimeSpan launchCall, std::int64_t ns) {
        const std::int64_t startNs = std::max(m_gpuNs, launchCall.endNs + about(1800));
        m_gpuNs = startNs + about(ns);
        return {{startNs, m_gpuNs}, 0, kContext, kStream, m_correlation};
    }

    void copy(const Transfer& transfer, std::int64_t ns) {
        GpuWork work = enqueue({m_hostNs, m_hostNs + about(60'000)}, ns);
        callUntil("cudaMemcpy", m_gpuNs + about(25'000));
        work.correlation = m_correlation;
        m_events.addMemcpy(work, kBatchBytes, transfer);
    }

    void synchronise() {
        const TimeSpan span = callUntil("cudaDeviceSynchronize", std::max(m_hostNs + 400, m_gpuNs) + about(2200));
        m_events.addSync({{span.startNs + 200, span.endNs - 200}, 0, kContext, -1, m_correlation}, kContextSync, {});
    }

    void launchAndWait(std::string_view symbol, int gridX, int gridY, int blockX, int blockY, std::int64_t ns) {
        m_events.addKernel(enqueue(call("cudaLaunchKernel", 4200), ns), m_writer.name(EventKind::Kernel, symbol),
                           {gridX, gridY, 1, blockX, blockY, 1, 16, 0, 0, 0, {}, {}, {}, {}, {}});
        synchronise();
    }

    SessionWriter& m_writer;
    CuptiEvents m_events;
    std::mt19937 m_random{1};
    std::int64_t m_hostNs = 1;
    std::int64_t m_gpuNs = 1;
    std::uint32_t m_correlation = 0;
};

} // namespace
} // namespace wg

int main(int argc, char** argv) try {
    const wg::StagedFile staged(argc == 2 ? argv[1] : "", true);
    {
        wg::SessionWriter writer(staged.path(), {staged.scratchFolder(), {}, false, {}});
        writer.info().source = "simulation";
        writer.info().simulated = true;
        wg::Simulation(writer).run();
        writer.finish(wg::ignoreProgress);
    }
    staged.commit();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
