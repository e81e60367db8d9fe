#include "collector/common/profiler_api.h"

#include <link.h>

#include <filesystem>

#include <mutex>

namespace wg::collector {

ProfilerApi::ProfilerApi(void* library) : m_cupti{library} {
    // CUPTI loads these by their bare names, which may find another toolkit's, or none.
    if (link_map* map = nullptr; dlinfo(library, RTLD_DI_LINKMAP, &map) == 0) {
        for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) {
            dlopen(std::filesystem::path(map->l_name).replace_filename(name).c_str(), RTLD_NOW | RTLD_LOCAL);
        }
    }
}

void* ProfilerApi::find(const char* name) const {
    void* function = dlsym(m_cupti.library, name);
    if (function == nullptr) {
        throw CuptiFailure(CUPTI_ERROR_API_NOT_IMPLEMENTED, std::string("this CUPTI has no ") + name);
    }
    return function;
}

void ProfilerApi::check(const char* name, CUptiResult result) const {
    if (result != CUPTI_SUCCESS) {
        throw CuptiFailure(result, m_cupti.describe(name, result));
    }
}

std::string chipOfDevice(const ProfilerApi& api, std::size_t device) {
    // CUPTI does not promise that two threads may start its profiler at once.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    auto initialize = WG_PARAMETERS(CUpti_Profiler_Initialize_Params);
    WG_CUPTI_CALL(api, cuptiProfilerInitialize, &initialize);
    auto chip = WG_PARAMETERS(CUpti_Device_GetChipName_Params, device);
    WG_CUPTI_CALL(api, cuptiDeviceGetChipName, &chip);
    return chip.pChipName;
}

} // namespace wg::collector
