// Uploads batches, transposes, scales and smooths them, and downloads them again. Usage: pipeline naive|tuned
//
// naive has the usual faults: pageable copies, needless synchronisation, many tiny launches, an uncoalesced kernel.
// tuned gives the same result from pinned memory, on two streams, with one launch a stage.
#include "resources/examples/cuda_check.h"
#include "resources/examples/pipeline_kernels.h"
#include "resources/examples/pipeline_shape.h"

#include <nvtx3/nvToolsExt.h>

#include <array>
#include <chrono>
#include <string_view>
#include <vector>

namespace pipeline {
namespace {

class Range {
public:
    explicit Range(const char* name) { nvtxRangePushA(name); }
    Range(const Range&) = delete;
    ~Range() { nvtxRangePop(); }
};

/// What one stream works with.
struct Lane {
    cudaStream_t stream = nullptr;
    float* uploaded = nullptr;
    float* transposed = nullptr;
    float* result = nullptr;
};

float* allocate(cudaError_t (*allocator)(void**, std::size_t)) {
    void* memory = nullptr;
    check(allocator(&memory, kBatchBytes));
    return static_cast<float*>(memory);
}

Lane makeLane(cudaStream_t stream, float* result) {
    const Lane lane{stream, allocate(cudaMalloc), allocate(cudaMalloc), result};
    check(cudaMemsetAsync(lane.transposed, 0, kBatchBytes, stream));
    return lane;
}

void runNaiveBatch(const float* input, const Lane& lane) {
    {
        const Range range("upload");
        check(cudaMemcpy(lane.uploaded, input, kBatchBytes, cudaMemcpyHostToDevice));
        check(cudaDeviceSynchronize());
    }
    {
        const Range range("transpose");
        launchTransposeNaive(lane.uploaded, lane.transposed, lane.stream);
        check(cudaDeviceSynchronize());
    }
    {
        const Range range("scale");
        for (std::size_t first = 0; first < kBatchFloats; first += kBatchFloats / kSlices) {
            launchScale(lane.transposed + first, kBatchFloats / kSlices, lane.stream);
            check(cudaDeviceSynchronize());
        }
    }
    {
        const Range range("smooth");
        launchSmooth(lane.transposed, lane.stream);
        check(cudaDeviceSynchronize());
    }
    const Range range("download");
    check(cudaMemcpy(lane.result, lane.transposed, kBatchBytes, cudaMemcpyDeviceToHost));
}

void runTunedBatch(const float* input, const Lane& lane) {
    check(cudaMemcpyAsync(lane.uploaded, input, kBatchBytes, cudaMemcpyHostToDevice, lane.stream));
    launchTransposeTiled(lane.uploaded, lane.transposed, lane.stream);
    launchScale(lane.transposed, kBatchFloats, lane.stream);
    launchSmooth(lane.transposed, lane.stream);
    check(cudaMemcpyAsync(lane.result, lane.transposed, kBatchBytes, cudaMemcpyDeviceToHost, lane.stream));
}

bool isCorrect(const float* input, const float* result) {
    for (std::size_t i = 0; i < kBatchFloats; ++i) {
        if (result[i] != 2 * input[i % kSide * kSide + i / kSide]) {
            return false;
        }
    }
    return true;
}

int run(bool isTuned) {
    std::vector<float> pageable(isTuned ? 0 : 2 * kBatchFloats);
    std::vector<Lane> lanes;
    float* input = pageable.data();
    {
        const Range range("set-up");
        if (isTuned) {
            input = allocate(cudaMallocHost);
            for (cudaStream_t stream : std::array<cudaStream_t, 2>{}) {
                check(cudaStreamCreate(&stream));
                lanes.push_back(makeLane(stream, allocate(cudaMallocHost)));
            }
        } else {
            lanes.push_back(makeLane(nullptr, input + kBatchFloats));
        }
        for (std::size_t i = 0; i < kBatchFloats; ++i) {
            input[i] = static_cast<float>(i % 1021);
        }
    }
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t batch = 0; batch < kBatches; ++batch) {
        const Range range("batch");
        (isTuned ? runTunedBatch : runNaiveBatch)(input, lanes[batch % lanes.size()]);
    }
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

    const Range range("verify");
    const bool hasPassed = isCorrect(input, lanes.back().result);
    std::printf("%d batches in %.1f ms; the result is %s\n", kBatches, elapsed.count(),
                hasPassed ? "correct" : "WRONG");
    return hasPassed ? 0 : 1;
}

} // namespace
} // namespace pipeline

int main(int argc, char** argv) {
    const std::string_view mode = argc == 2 ? argv[1] : "";
    if (mode != "naive" && mode != "tuned") {
        std::fputs("Usage: pipeline naive|tuned\n", stderr);
        return 2;
    }
    return pipeline::run(mode == "tuned");
}
