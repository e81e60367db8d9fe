#include "collector/inject/activity_kinds.h"

#include "collector/common/environment.h"

#include <algorithm>
#include <vector>

namespace wg::collector {
namespace {

using spool::StatusCode;

/// The headers of early CUDA 12 do not have it yet. Every `<<<>>>` calls it.
constexpr CUpti_CallbackId kKernelGetName = 719;
constexpr auto kDriverBookkeeping = std::to_array<CUpti_CallbackId>(
    {CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent, CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState,
     CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute, kKernelGetName});
constexpr CUpti_CallbackId kRuntimeBookkeeping = CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020;

} // namespace

bool isBookkeepingCall(CUpti_ActivityKind kind, CUpti_CallbackId id) {
    return kind == CUPTI_ACTIVITY_KIND_RUNTIME ? id == kRuntimeBookkeeping
                                               : std::ranges::count(kDriverBookkeeping, id) > 0;
}

bool ActivityKinds::enableKind(CUpti_ActivityKind kind, std::string_view what, StatusCode otherwise) const {
    return m_check(m_cupti.cuptiActivityEnable(kind), std::string("tracing ").append(what), otherwise);
}

bool ActivityKinds::enable() {
    if (!enableKind(CUPTI_ACTIVITY_KIND_DEVICE, "devices", StatusCode::CuptiFailed)) {
        return false;
    }
    enableKind(CUPTI_ACTIVITY_KIND_CONTEXT, "contexts");
    enableKind(CUPTI_ACTIVITY_KIND_OVERHEAD, "overhead");
    if (isSwitchedOn(spool::kTraceGpuVariable)) {
        // Plain KERNEL would make the GPU run one kernel at a time.
        enableKind(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, "kernels", StatusCode::CuptiFailed);
        // Never kernels alone: before CUPTI 13.3, graphs then leak device buffers until their times turn invalid.
        enableKind(CUPTI_ACTIVITY_KIND_MEMCPY, "copies");
        enableKind(CUPTI_ACTIVITY_KIND_MEMCPY2, "peer-to-peer copies");
        enableKind(CUPTI_ACTIVITY_KIND_MEMSET, "memsets");
    }
    if (isSwitchedOn(spool::kTraceApiVariable)) {
        enableCalls();
    }
    if (isAskedFor(spool::kTraceMemoryVariable)) {
        enableKind(CUPTI_ACTIVITY_KIND_MEMORY2, "allocations");
    }
    m_lacksSensors = isAskedFor(spool::kTracePowerVariable) &&
                     m_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_ENVIRONMENT) != CUPTI_SUCCESS;
    m_lacksUnifiedMemory = isAskedFor(spool::kTraceUnifiedMemoryVariable) && enableUnifiedMemory() != CUPTI_SUCCESS;
    return true;
}

void ActivityKinds::enableCalls() const {
    enableKind(CUPTI_ACTIVITY_KIND_RUNTIME, "runtime calls");
    enableKind(CUPTI_ACTIVITY_KIND_DRIVER, "driver calls");
    enableKind(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, "synchronisation");
    // After the kinds, which would undo it. What an older CUPTI cannot turn off is left out later.
    if (m_cupti.enableRuntimeCall != nullptr && m_cupti.enableDriverCall != nullptr) {
        m_cupti.enableRuntimeCall(kRuntimeBookkeeping, 0);
        for (const CUpti_CallbackId id : kDriverBookkeeping) {
            m_cupti.enableDriverCall(id, 0);
        }
    }
    if (m_cupti.enableUnreadyQueries != nullptr) {
        m_cupti.enableUnreadyQueries(0);
    }
    // Only an event's stream is wanted. From 12.8 CUPTI also times events on the GPU, which costs the program, and
    // only from 13.0 can that be turned off.
    if (m_cupti.version() < cupti_version::kCuda128 ||
        (m_cupti.enableEventTimestamps != nullptr && m_cupti.enableEventTimestamps(0) == CUPTI_SUCCESS)) {
        enableKind(CUPTI_ACTIVITY_KIND_CUDA_EVENT, "CUDA events");
    }
}

void ActivityKinds::retryAtContext() {
    if (m_lacksSensors.exchange(false)) {
        enableKind(CUPTI_ACTIVITY_KIND_ENVIRONMENT, "power, clocks and temperature");
    }
    if (m_lacksUnifiedMemory.exchange(false)) {
        m_check(enableUnifiedMemory(), "tracing unified memory", StatusCode::CuptiComplaint);
    }
}

void ActivityKinds::disableUnwantedByOthers() const {
    for (const auto kind :
         {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT, CUPTI_ACTIVITY_KIND_MEMCPY2,
          CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_KIND_ENVIRONMENT, CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER}) {
        m_cupti.cuptiActivityDisable(kind);
    }
}

CUptiResult ActivityKinds::enableUnifiedMemory() const {
    std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
    for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD,
                            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
                            CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT}) {
        counters.push_back({CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, kind, 0, 1});
    }
    const CUptiResult result = m_cupti.cuptiActivityConfigureUnifiedMemoryCounter(
        counters.data(), static_cast<std::uint32_t>(counters.size()));
    return result == CUPTI_SUCCESS ? m_cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) : result;
}

} // namespace wg::collector
