// Says whether CUDA can start here. It is a process of its own so that no NVIDIA library is ever loaded into Warpglass.
// Exit status 0: a GPU is usable. 1: none is, and standard output says why.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>

int main() {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (driver == nullptr) {
        std::puts("no NVIDIA driver is installed (libcuda.so.1 was not found). In a container, pass the GPU in, as "
                  "with 'docker run --gpus all'");
        return 1;
    }
    const auto initialize = reinterpret_cast<decltype(&cuInit)>(dlsym(driver, "cuInit"));
    const auto describe = reinterpret_cast<decltype(&cuGetErrorString)>(dlsym(driver, "cuGetErrorString"));
    const CUresult result = initialize == nullptr ? CUDA_ERROR_NOT_FOUND : initialize(0);
    if (result == CUDA_SUCCESS) {
        return 0;
    }
    const char* reason = nullptr;
    if (describe != nullptr) {
        describe(result, &reason);
    }
    std::printf("the NVIDIA driver cannot start: %s (CUDA error %d). Check 'nvidia-smi' and CUDA_VISIBLE_DEVICES\n",
                reason == nullptr ? "no reason given" : reason, static_cast<int>(result));
    return 1;
}
