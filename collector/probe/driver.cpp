#include "collector/probe/driver.h"

#include <cuda.h>
#include <dlfcn.h>

namespace wg::collector {

std::string startDriver() {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (driver == nullptr) {
        return "no NVIDIA driver is installed (libcuda.so.1 was not found). In a container, pass the GPU in, as with "
               "'docker run --gpus all'";
    }
    const auto initialize = reinterpret_cast<decltype(&cuInit)>(dlsym(driver, "cuInit"));
    const auto describe = reinterpret_cast<decltype(&cuGetErrorString)>(dlsym(driver, "cuGetErrorString"));
    const CUresult result = initialize == nullptr ? CUDA_ERROR_NOT_FOUND : initialize(0);
    if (result == CUDA_SUCCESS) {
        return {};
    }
    const char* reason = nullptr;
    if (describe != nullptr) {
        describe(result, &reason);
    }
    return std::string("the NVIDIA driver cannot start: ") + (reason == nullptr ? "no reason given" : reason) +
           " (CUDA error " + std::to_string(result) + "). Check 'nvidia-smi' and CUDA_VISIBLE_DEVICES";
}

} // namespace wg::collector
