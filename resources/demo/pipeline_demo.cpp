// The calls of the example `pipeline`.
#include "resources/demo/simulation.h"
#include "resources/examples/pipeline_shape.h"

namespace wg::demo {
namespace {

using namespace pipeline;

constexpr std::array<std::int64_t, 2> kOwnStreams{13, 14};
constexpr int kTiles = kSide / kTileSide;
constexpr int kBlocks = kBatchFloats / kBlockThreads;
constexpr std::string_view kScale = "_ZN8pipeline5scaleEPf";
constexpr std::string_view kSmooth = "_ZN8pipeline6smoothEPff";

void finishLane(Simulation& run) {
    run.call("cudaMalloc", 110'000);
    run.fill(kBatchBytes, 42'000);
}

void setUp(Simulation& run, bool isTuned) {
    run.call(isTuned ? "cudaMallocHost" : "cudaMalloc", 92'000'000);
    if (isTuned) {
        for (const std::int64_t stream : kOwnStreams) {
            run.useStream(stream);
            run.call("cudaStreamCreate", 12'000);
            run.call("cudaMallocHost", 3'000'000);
            run.call("cudaMalloc", 110'000);
            finishLane(run);
        }
    } else {
        finishLane(run);
    }
    run.work(6'000'000);
}

void runNaiveBatch(Simulation& run, const ExampleSource& source) {
    const auto at = [&](std::string_view code, std::string_view stage, const std::function<void()>& body) {
        run.in(source.frame("runNaiveBatch", code, stage), body);
    };
    const auto synchronise = [&](std::string_view stage) {
        at("cudaDeviceSynchronize", stage, [&] { run.synchronise(); });
    };
    run.range("upload", [&] {
        at("cudaMemcpy", R"("upload")", [&] { run.copyAndWait(Upload, kBatchBytes, 1'650'000); });
        synchronise(R"("upload")");
    });
    run.range("transpose", [&] {
        at("launchTransposeNaive", R"("transpose")", [&] {
            run.launch("_ZN8pipeline14transposeNaiveEPKfPf", {kTiles, kTiles, 1, kTileSide, kTileSide, 1, 16}, 410'000);
        });
        synchronise(R"("transpose")");
    });
    run.range("scale", [&] {
        for (int slice = 0; slice < kSlices; ++slice) {
            at("launchScale", R"("scale")", [&] {
                run.launch(kScale, {kBlocks / kSlices, 1, 1, kBlockThreads, 1, 1, 16}, 2600);
            });
            synchronise(R"("scale")");
        }
    });
    run.range("smooth", [&] {
        at("launchSmooth", R"("smooth")", [&] {
            run.launch(kSmooth, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 290'000);
        });
        synchronise(R"("smooth")");
    });
    run.range("download",
              [&] { at("cudaMemcpy", R"("download")", [&] { run.copyAndWait(Download, kBatchBytes, 1'900'000); }); });
}

void runTunedBatch(Simulation& run, int batch) {
    constexpr int kTileBytes = kTileSide * (kTileSide + 1) * 4;
    run.useStream(kOwnStreams.at(static_cast<std::size_t>(batch) % kOwnStreams.size()));
    run.copyAsync(Upload, kBatchBytes, 700'000);
    run.launch("_ZN8pipeline14transposeTiledEPKfPf", {kTiles, kTiles, 1, kTileSide, kTileSide, 1, 16, kTileBytes},
               105'000);
    run.launch(kScale, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 88'000);
    run.launch(kSmooth, {kBlocks, 1, 1, kBlockThreads, 1, 1, 16}, 290'000);
    run.copyAsync(Download, kBatchBytes, 680'000);
}

} // namespace

void simulatePipeline(SessionWriter& writer, const ExampleSource& source, bool isTuned) {
    Simulation run(writer, isTuned ? "pipeline tuned" : "pipeline naive", "pipeline");
    run.in(source.frame("run", R"("set-up")"), [&] { run.range("set-up", [&] { setUp(run, isTuned); }); });
    run.in(source.frame("run", "runTunedBatch : runNaiveBatch"), [&] {
        for (int batch = 0; batch < kBatches; ++batch) {
            run.range("batch", [&] { isTuned ? runTunedBatch(run, batch) : runNaiveBatch(run, source); });
        }
    });
    run.in(source.frame("run", "cudaDeviceSynchronize", "cudaGetLastError"), [&] {
        run.call("cudaGetLastError", 200);
        run.synchronise();
    });
    run.in(source.frame("run", "isCorrect", R"("verify")"),
           [&] { run.range("verify", [&] { run.work(21'000'000); }); });
}

} // namespace wg::demo
