#include "collector/probe/machine.h"

#include "collector/common/cupti_locator.h"
#include "collector/probe/driver.h"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <iostream>

namespace wg::collector {
namespace {

/// Gives whether the library has the function and it returned 0, which is success for both CUDA and NVML.
template <typename Function, typename... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
    auto* const function = library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
}

std::string uuidOf(void* driver, CUdevice device) {
    CUuuid uuid{};
    // The second version tells the instances of a partitioned GPU apart.
    call<CUresult(CUuuid*, CUdevice)>(driver, "cuDeviceGetUuid_v2", &uuid, device);
    std::string text = "GPU";
    for (int position = 0; const char byte : uuid.bytes) {
        std::array<char, 3> digits{};
        std::snprintf(digits.data(), digits.size(), "%02x", static_cast<unsigned char>(byte));
        text.append(position == 0 || (position >= 4 && position <= 10 && position % 2 == 0) ? "-" : "")
            .append(digits.data());
        ++position;
    }
    return text;
}

/// NVML's header is not part of every toolkit, so its three functions are declared here.
std::string drivesDisplay(const std::string& uuid) {
    static void* const nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    static const bool isReady = call<int()>(nvml, "nvmlInit_v2");
    void* device = nullptr;
    int isActive = 0;
    return isReady && call<int(const char*, void**)>(nvml, "nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) &&
                   call<int(void*, int*)>(nvml, "nvmlDeviceGetDisplayActive", device, &isActive)
               ? std::to_string(isActive)
               : "";
}

void printGpu(void* driver, CUdevice device) {
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        call<decltype(cuDeviceGetAttribute)>(driver, "cuDeviceGetAttribute", &value, which, device);
        return value;
    };
    std::array<char, 256> name{};
    std::size_t memoryBytes = 0;
    call<decltype(cuDeviceGetName)>(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    call<decltype(cuDeviceTotalMem_v2)>(driver, "cuDeviceTotalMem_v2", &memoryBytes, device);
    const std::string uuid = uuidOf(driver, device);
    std::cout << "gpu\t" << name.data() << '\t' << uuid << '\t'
              << attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) << '\t'
              << attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) << '\t' << memoryBytes << '\t'
              << attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) << '\t' << drivesDisplay(uuid) << '\t'
              << attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) << '\n';
}

} // namespace

void printMachine() {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (int version = 0; call<decltype(cuDriverGetVersion)>(driver, "cuDriverGetVersion", &version)) {
        std::cout << "driver\t" << version << '\n';
    }
    int count = 0;
    if (const std::string problem = startDriver(); !problem.empty()) {
        std::cout << "no-driver\t" << problem << '\n';
    } else {
        call<decltype(cuDeviceGetCount)>(driver, "cuDeviceGetCount", &count);
    }
    for (int number = 0; number < count; ++number) {
        if (CUdevice device = 0; call<decltype(cuDeviceGet)>(driver, "cuDeviceGet", &device, number)) {
            printGpu(driver, device);
        }
    }
    // In case loading CUPTI crashes.
    std::cout.flush();
    const LoadedCupti cupti = locateCupti();
    std::cout << (cupti.handle != nullptr ? "cupti\t" : "no-cupti\t") << cupti.detail << '\n';
}

} // namespace wg::collector
