// Our model of occupancy against NVIDIA's header, which only tests may include.
#include "core/analysis/kernel/occupancy.h"

#include <cuda.h>
#include <cuda_occupancy.h>
#include <gtest/gtest.h>

namespace wg::test {
namespace {

/// What cudaGetDeviceProperties gives. The header knows the rest by itself.
struct Properties {
    int major, minor, threads, sharedKib;
    int registers = 65536, blockRegisters = 65536;
};

constexpr auto kDevices = std::to_array<Properties>({{3, 5, 2048, 48},
                                                     {3, 7, 2048, 112, 131072},
                                                     {5, 0, 2048, 64},
                                                     {5, 2, 2048, 96},
                                                     {5, 3, 2048, 64, 65536, 32768},
                                                     {6, 0, 2048, 64},
                                                     {6, 1, 2048, 96},
                                                     {6, 2, 2048, 64, 65536, 32768},
                                                     {7, 0, 2048, 96},
                                                     {7, 2, 2048, 96},
                                                     {7, 5, 1024, 64},
                                                     {8, 0, 2048, 164},
                                                     {8, 6, 1536, 100},
                                                     {8, 7, 1536, 164},
                                                     {8, 8, 1536, 100},
                                                     {8, 9, 1536, 100},
                                                     {9, 0, 2048, 228},
                                                     {10, 0, 2048, 228},
                                                     {10, 1, 1536, 228},
                                                     {10, 3, 2048, 228},
                                                     {11, 0, 1536, 228},
                                                     {12, 0, 1536, 100},
                                                     {12, 1, 1536, 100}});

cudaOccDeviceProp describe(const Properties& device) {
    cudaOccDeviceProp described;
    described.computeMajor = device.major;
    described.computeMinor = device.minor;
    described.maxThreadsPerBlock = 1024;
    described.maxThreadsPerMultiprocessor = device.threads;
    described.regsPerBlock = device.blockRegisters;
    described.regsPerMultiprocessor = device.registers;
    described.warpSize = 32;
    described.numSms = 1;
    described.sharedMemPerBlock = 49152;
    described.sharedMemPerMultiprocessor = static_cast<std::size_t>(device.sharedKib) * 1024;
    described.reservedSharedMemPerBlock = device.major >= 8 ? 1024 : 0;
    described.sharedMemPerBlockOptin = described.sharedMemPerMultiprocessor - described.reservedSharedMemPerBlock;
    return described;
}

/// -1 if the header does not know the device.
int blocksByHeader(const cudaOccDeviceProp& device, int threads, int registers, std::size_t sharedBytes) {
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.numBlockBarriers = 1;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = sharedBytes;
    const cudaOccDeviceState state;
    cudaOccResult result{};
    return cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, sharedBytes) ==
                   CUDA_OCC_SUCCESS
               ? result.activeBlocksPerMultiprocessor
               : -1;
}

TEST(OccupancyModel, AgreesWithCudaOccupancyHeaderOverASweep) {
    int compared = 0;
    for (const Properties& device : kDevices) {
        const cudaOccDeviceProp described = describe(device);
        const Architecture& sm = *findArchitecture(device.major, device.minor);
        // Kepler has no limit on barriers, which some versions of the header then refuse to work out.
        if (blocksByHeader(described, 32, 1, 0) < 0) {
            continue;
        }
        ++compared;
        for (const int threads :
             {1, 32, 33, 64, 96, 100, 128, 160, 192, 256, 288, 384, 512, 640, 768, 992, 1024, 1025}) {
            for (int registers = 0; registers <= 255; registers += registers < 72 ? 1 : 3) {
                for (const std::size_t bytes : {0U, 1U, 1000U, 3072U, 4097U, 12288U, 16385U, 33000U, 49152U, 49153U,
                                                65536U, 101376U, 101377U, 166912U, 232448U, 232449U}) {
                    ASSERT_EQ(occupancyOf(sm, {threads, registers, static_cast<std::int64_t>(bytes)}).blocks,
                              blocksByHeader(described, threads, registers, bytes))
                        << device.major << '.' << device.minor << ": " << threads << ", " << registers << ", " << bytes;
                }
            }
        }
    }
    EXPECT_GE(compared, CUDA_VERSION >= 13000 ? std::ssize(kDevices) : 17);
}

} // namespace
} // namespace wg::test
