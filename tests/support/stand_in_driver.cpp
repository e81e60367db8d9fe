// Stands in for libcuda.so.1 and libnvidia-ml.so.1 when the doctor asks: a CUDA 12.4 driver with an A100, and a display
// GPU that has a watchdog. In a scripted program, the stand-in CUPTI hears of the calls that the collector makes.
#include "tests/support/stand_in_cupti.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

thread_local CUcontext currentContext = nullptr;

CUresult traced(CUpti_CallbackId id) {
    static auto* const call = [] {
        const char* path = std::getenv("WARPGLASS_CUPTI");
        void* cupti = path == nullptr ? nullptr : dlopen(path, RTLD_NOW | RTLD_NOLOAD);
        return cupti == nullptr ? nullptr
                                : reinterpret_cast<decltype(&standInDriverCall)>(dlsym(cupti, "standInDriverCall"));
    }();
    return call == nullptr ? CUDA_SUCCESS : call(id);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned /*flags*/) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
    *version = 12040;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
    *count = 2;
    return traced(CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    currentContext = context;
    return traced(CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent);
}

CUresult cuCtxSynchronize() {
    return currentContext == nullptr ? CUDA_ERROR_INVALID_CONTEXT : traced(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize);
}

CUresult cuDeviceGet(CUdevice* device, int number) {
    *device = number;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice device) {
    std::snprintf(name, static_cast<std::size_t>(bytes), "%s", device == 0 ? "Stand-in A100" : "Stand-in P4");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    std::memset(uuid->bytes, 0xA0 + device, sizeof(uuid->bytes));
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice /*device*/) {
    *bytes = std::size_t{8} << 30U;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 - 2 * device
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE           ? 0
                                                                       : device;
    return CUDA_SUCCESS;
}

int nvmlInit_v2() {
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** device) {
    *device = uuid;
    return 0;
}

int nvmlDeviceGetDisplayActive(const void* device, int* isActive) {
    *isActive = std::strcmp(static_cast<const char*>(device), "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1") == 0 ? 1 : 0;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
