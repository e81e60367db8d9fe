// Three mistakes that CUDA lets pass in silence, to try Check, Debug and the Problems panel on.
// Usage: bugs overrun|race|launch
#include "resources/examples/cuda_check.h"

#include <string_view>

namespace {

constexpr int kValues = 1000;
constexpr int kThreads = 256;
constexpr int kBlocks = (kValues + kThreads - 1) / kThreads;

/// The last block has more threads than there are values left.
__global__ void fill(int* values) {
    const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    values[index] = 2 * index; // writes past the end
}

/// It lacks a __syncthreads() between writing the tile and reading it.
__global__ void reverse(int* values) {
    __shared__ int tile[kThreads];
    tile[threadIdx.x] = values[threadIdx.x];
    values[threadIdx.x] = tile[kThreads - 1 - threadIdx.x]; // reads too early
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view mistake = argc == 2 ? argv[1] : "";
    if (mistake != "overrun" && mistake != "race" && mistake != "launch") {
        std::fputs("Usage: bugs overrun|race|launch\n", stderr);
        return 2;
    }
    int* values = nullptr;
    check(cudaMalloc(reinterpret_cast<void**>(&values), kValues * sizeof(int)));
    check(cudaMemset(values, 0, kValues * sizeof(int)));
    if (mistake == "overrun") {
        fill<<<kBlocks, kThreads>>>(values);
    } else if (mistake == "race") {
        reverse<<<1, kThreads>>>(values);
    } else {
        // No GPU takes this many threads in a block, and nothing asks whether the launch worked.
        fill<<<1, 2048>>>(values); // never runs
    }
    check(cudaDeviceSynchronize());
    check(cudaFree(values));
    std::puts("Done, with no sign of trouble.");
    return 0;
}
