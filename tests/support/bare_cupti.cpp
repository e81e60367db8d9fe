// The floor for overhead: an injection that has CUPTI trace what the collector does, and throws every buffer away.
#include "collector/common/cupti_api.h"
#include "collector/common/cupti_locator.h"

#include <cstdlib>

extern "C" int InitializeInjection() {
    const wg::collector::CuptiApi cupti{wg::collector::locateCupti().handle};
    const auto lend = [](std::uint8_t** buffer, std::size_t* bytes, std::size_t* maxRecords) {
        *bytes = std::size_t{1} << 20U;
        *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
        *maxRecords = 0;
    };
    const auto discard = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
        std::free(buffer);
    };
    bool isTracing = cupti.isComplete() && cupti.cuptiActivityRegisterCallbacks(lend, discard) == CUPTI_SUCCESS;
    for (const auto kind :
         {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
          CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION}) {
        isTracing = isTracing && cupti.cuptiActivityEnable(kind) == CUPTI_SUCCESS;
    }
    // A run that was not traced would pass for a very low floor.
    if (!isTracing) {
        std::abort();
    }
    return 1;
}
