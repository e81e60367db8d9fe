// Lets clang-tidy parse .cu files without CUDA's device headers. Never part of a build.
#pragma once

#define __CUDACC__
#include <cuda_runtime_api.h>
#undef __CUDACC__

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
__device__ long long clock64();
extern "C" cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t stream = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0, void* stream = nullptr);
