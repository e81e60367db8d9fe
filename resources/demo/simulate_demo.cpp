// Writes a demo session: the calls of `pipeline`, played against a made-up GPU. Usage: simulate-demo naive|tuned OUT
#include "core/base/files.h"
#include "core/import/common/cupti_events.h"
#include "resources/examples/pipeline_shape.h"

#include <iostream>
#include <random>

namespace wg {
namespace {

using namespace pipeline;

constexpr std::uint32_t kThread = 4242;
constexpr std::int64_t kContext = 1;
constexpr std::int64_t kDefaultStream = 7;
constexpr std::array<std::int64_t, 2> kOwnStreams{13, 14};
constexpr std::int64_t kContextSync = 4;
constexpr std::int64_t kPageable = 1;
constexpr std::int64_t kPinned = 2;
constexpr std::int64_t kOnDevice = 3;
constexpr int kTiles = kSide / kTileSide;
constexpr int kBlocks = kBatchFloats / kBlockThreads;
constexpr std::string_view kScale = "_ZN8pipeline5scaleEPf";
constexpr std::string_view kSmooth = "_ZN8pipeline6smoothEPff";

/// Each does one thing at a time, and copies are numbered as CUPTI numbers their directions.
enum Engine : std::uint8_t { Compute, Upload, Download };

/// The host thread, each stream and each engine have a clock of their own.
class Simulation {
public:
    Simulation(SessionWriter& writer, const std::string& mode)
        : m_writer(writer), m_events(writer, writer.addProcess({"", kThread, "pipeline " + mode + " (simulated)"})),
          m_isTuned(mode == "tuned") {
        writer.nameThread({m_events.process(), kThread}, "pipeline");
        writer.describeDevice({m_events.process(), 0},
                              {"Simulated GPU", 8, 6, 48, std::int64_t{8} << 30, 448'000'000'000, 4 << 20, 1'700'000, 2,
                               32, 48, 16, 65536, 65536, 102'400, 49152, 1024});
        m_events.addContext(kContext, 0, kDefaultStream);
    }

    void run() {
        range("set-up", [&] {
            call(m_isTuned ? "cudaMallocHost" : "cudaMalloc", 92'000'000);
            if (m_isTuned) {
                for (const std::int64_t stream : kOwnStreams) {
                    m_stream = stream;
                    call("cudaStreamCreate", 12'000);
                    call("cudaMallocHost", 3'000'000);
                    call("cudaMalloc", 110'000);
                    finishLane();
                }
            } else {
                finishLane();
            }
            m_hostNs += about(6'000'000);
        });
        for (int batch = 0; batch < kBatches; ++batch) {
            range("batch", [&] { m_isTuned ? runTunedBatch(batch) : runNaiveBatch(); });
        }
        call("cudaGetLastError", 200);
        synchronise();
        range("verify", [&] { m_hostNs += about(21'000'000); });
    }

private:
    void finishLane() {
        call("cudaMalloc", 110'000);
        m_events.addMemset(enqueue(Compute, call("cudaMemsetAsync", 14'000), 42'000), kBatchBytes,
                           {{}, {}, kOnDevice, {}, {}, {}, {}});
    }

    void runNaiveBatch() {
        range("upload", [&] {
            copyAndWait(Upload, {Upload, kPageable, kOnDevice, {}, {}, {}, {}}, 1'650'000);
            synchronise();
        });
        range("transpose", [&] {
            launch("_ZN8pipeline14transposeNaiveEPKfPf", {kTiles, kTiles, 1, kTileSide, kTileSide, 1, 16}, 410'000);
            synchronise();
        });
        range("scale", [&] {
            for (int slice = 0; slice < kSlices; ++slice) {
                launch(kScale, {kBlocks / kSlices, 1, 1, kBlockThreads, 1, 1, 16}, 2600);
                synchronise();
            }
        });
        range("smooth", [&] {
            launch(kSmooth, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 290'000);
            synchronise();
        });
        range("download", [&] { copyAndWait(Download, {Download, kOnDevice, kPageable, {}, {}, {}, {}}, 1'900'000); });
    }

    void runTunedBatch(int batch) {
        constexpr int kTileBytes = kTileSide * (kTileSide + 1) * 4;
        m_stream = kOwnStreams.at(static_cast<std::size_t>(batch) % kOwnStreams.size());
        m_events.addMemcpy(enqueue(Upload, call("cudaMemcpyAsync", 5000), 700'000), kBatchBytes,
                           {Upload, kPinned, kOnDevice, {}, {}, {}, {}});
        launch("_ZN8pipeline14transposeTiledEPKfPf", {kTiles, kTiles, 1, kTileSide, kTileSide, 1, 16, kTileBytes},
               105'000);
        launch(kScale, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 88'000);
        launch(kSmooth, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 290'000);
        m_events.addMemcpy(enqueue(Download, call("cudaMemcpyAsync", 5000), 680'000), kBatchBytes,
                           {Download, kOnDevice, kPinned, {}, {}, {}, {}});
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

    GpuWork enqueue(Engine engine, TimeSpan launchCall, std::int64_t ns) {
        const std::int64_t startNs =
            std::max({m_streamNs[m_stream], m_engineNs[engine], launchCall.endNs + about(1800)});
        const std::int64_t endNs = m_streamNs[m_stream] = m_engineNs[engine] = startNs + about(ns);
        return {{startNs, endNs}, 0, kContext, m_stream, m_correlation};
    }

    void copyAndWait(Engine engine, const Transfer& transfer, std::int64_t ns) {
        GpuWork work = enqueue(engine, {m_hostNs, m_hostNs + about(60'000)}, ns);
        callUntil("cudaMemcpy", work.span.endNs + about(25'000));
        work.correlation = m_correlation;
        m_events.addMemcpy(work, kBatchBytes, transfer);
    }

    void synchronise() {
        const TimeSpan span =
            callUntil("cudaDeviceSynchronize", std::max(m_hostNs + 400, std::ranges::max(m_engineNs)) + about(2200));
        m_events.addSync({{span.startNs + 200, span.endNs - 200}, 0, kContext, -1, m_correlation}, kContextSync, {});
    }

    void launch(std::string_view symbol, Launch shape, std::int64_t ns) {
        shape.staticSharedBytes = shape.staticSharedBytes.value_or(0);
        shape.dynamicSharedBytes = shape.localBytesPerThread = 0;
        m_events.addKernel(enqueue(Compute, call("cudaLaunchKernel", 4200), ns),
                           m_writer.name(EventKind::Kernel, symbol), shape);
    }

    SessionWriter& m_writer;
    CuptiEvents m_events;
    bool m_isTuned;
    std::mt19937 m_random{1};
    std::int64_t m_hostNs = 1;
    std::int64_t m_stream = kDefaultStream;
    std::map<std::int64_t, std::int64_t> m_streamNs;
    std::array<std::int64_t, 3> m_engineNs{};
    std::uint32_t m_correlation = 0;
};

} // namespace
} // namespace wg

int main(int argc, char** argv) try {
    const wg::StagedFile staged(argc == 3 ? argv[2] : "", true);
    {
        wg::SessionWriter writer(staged.path(), {staged.scratchFolder(), {}, false, {}});
        writer.info().source = "simulation";
        writer.info().simulated = true;
        wg::Simulation(writer, argv[1]).run();
        writer.finish(wg::ignoreProgress);
    }
    staged.commit();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
