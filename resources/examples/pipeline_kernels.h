#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace pipeline {

void launchTransposeNaive(const float* in, float* out, cudaStream_t stream);
void launchTransposeTiled(const float* in, float* out, cudaStream_t stream);
/// Doubles `count` values, a multiple of the block size.
void launchScale(float* values, std::size_t count, cudaStream_t stream);
/// Arithmetic that leaves each value as it was.
void launchSmooth(float* values, cudaStream_t stream);

} // namespace pipeline
