#include "resources/examples/pipeline_kernels.h"
#include "resources/examples/pipeline_shape.h"

namespace pipeline {

/// Neighbouring threads write a whole row apart, so the stores do not coalesce.
__global__ void transposeNaive(const float* in, float* out) {
    const unsigned x = blockIdx.x * kTileSide + threadIdx.x;
    const unsigned y = blockIdx.y * kTileSide + threadIdx.y;
    out[x * kSide + y] = in[y * kSide + x];
}

/// Turns the tile round in shared memory, so that loads and stores both coalesce.
__global__ void transposeTiled(const float* in, float* out) {
    // The extra column puts the floats of a column in different banks.
    __shared__ float tile[kTileSide][kTileSide + 1];
    const unsigned left = blockIdx.x * kTileSide;
    const unsigned top = blockIdx.y * kTileSide;
    for (unsigned row = threadIdx.y; row < kTileSide; row += blockDim.y) {
        tile[row][threadIdx.x] = in[(top + row) * kSide + left + threadIdx.x];
    }
    __syncthreads();
    for (unsigned row = threadIdx.y; row < kTileSide; row += blockDim.y) {
        out[(left + row) * kSide + top + threadIdx.x] = tile[threadIdx.x][row];
    }
}

__global__ void scale(float* values) {
    values[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

__global__ void smooth(float* values, float weight) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float rest = values[i] * (1 - weight);
    float value = values[i];
    for (int step = 0; step < kSmoothingSteps; ++step) {
        value = value * weight + rest;
    }
    values[i] = value;
}

void launchTransposeNaive(const float* in, float* out, cudaStream_t stream) {
    transposeNaive<<<dim3(kSide / kTileSide, kSide / kTileSide), dim3(kTileSide, kTileSide), 0, stream>>>(in, out);
}

void launchTransposeTiled(const float* in, float* out, cudaStream_t stream) {
    const dim3 block(kTileSide, kBlockThreads / kTileSide);
    transposeTiled<<<dim3(kSide / kTileSide, kSide / kTileSide), block, 0, stream>>>(in, out);
}

void launchScale(float* values, std::size_t count, cudaStream_t stream) {
    scale<<<static_cast<unsigned>(count / kBlockThreads), kBlockThreads, 0, stream>>>(values);
}

void launchSmooth(float* values, cudaStream_t stream) {
    smooth<<<kBatchFloats / kBlockThreads, kBlockThreads, 0, stream>>>(values, 0.5F);
}

} // namespace pipeline
