#include "collector/inject/activity_decoder.h"

#include "collector/inject/activity_kinds.h"
#include "collector/inject/own_threads.h"

namespace wg::collector {
namespace {

/// Far more than the error of putting the GPU's times on our clock.
constexpr std::int64_t kTimeSlackNs = 10'000'000'000;

/// What CUDA 12.4 made of an overhead record, which earlier headers do not have.
struct OverheadWithData {
    CUpti_ActivityOverhead overhead;
    std::uint32_t correlation;
    std::uint32_t reserved;
    void* data;
};

template <typename Layout>
const Layout& as(const CUpti_Activity& record) {
    return reinterpret_cast<const Layout&>(record);
}

constexpr std::int64_t toSigned(std::uint64_t value) {
    return static_cast<std::int64_t>(value);
}

template <typename Activity>
spool::Work workOf(const Activity& activity) {
    return {toSigned(activity.start), toSigned(activity.end), activity.deviceId,
            activity.contextId,       activity.streamId,      activity.correlationId};
}

template <typename Activity>
spool::Transfer transferOf(const Activity& activity) {
    return {workOf(activity), toSigned(activity.bytes), toSigned(activity.graphNodeId), activity.graphId};
}

template <typename Activity>
spool::Transfer copyOf(const Activity& activity) {
    spool::Transfer copy = transferOf(activity);
    copy.direction = activity.copyKind;
    copy.sourceKind = activity.srcKind;
    copy.destinationKind = activity.dstKind;
    return copy;
}

spool::Transfer peerCopyOf(const CUpti_ActivityMemcpyPtoP4& activity) {
    spool::Transfer copy = copyOf(activity);
    copy.sourceDevice = static_cast<std::int32_t>(activity.srcDeviceId);
    copy.destinationDevice = static_cast<std::int32_t>(activity.dstDeviceId);
    return copy;
}

spool::Transfer memsetOf(const CUpti_ActivityMemset4& activity) {
    spool::Transfer fill = transferOf(activity);
    fill.isMemset = 1;
    fill.destinationKind = static_cast<std::uint8_t>(activity.memoryKind);
    return fill;
}

spool::Sync syncOf(const CUpti_ActivitySynchronization& sync) {
    return {{toSigned(sync.start), toSigned(sync.end), 0, sync.contextId, sync.streamId, sync.correlationId},
            static_cast<std::uint32_t>(sync.type),
            sync.cudaEventId};
}

} // namespace

CUptiResult ActivityDecoder::decode(std::span<std::uint8_t> buffer) {
    m_nowNs = nowNs();
    m_version = m_cupti.version();
    CUpti_Activity* record = nullptr;
    CUptiResult result = CUPTI_SUCCESS;
    while ((result = m_cupti.cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record)) == CUPTI_SUCCESS) {
        decodeRecord(*record);
    }
    return result;
}

std::int64_t ActivityDecoder::checkedNs(std::uint64_t time) const {
    const std::int64_t timeNs = toSigned(time);
    return timeNs > m_startNs - kTimeSlackNs && timeNs < m_nowNs + kTimeSlackNs ? timeNs : 0;
}

std::pair<std::int64_t, std::int64_t> ActivityDecoder::checkedSpan(std::uint64_t start, std::uint64_t end) const {
    if (checkedNs(start) == 0 || checkedNs(end) == 0) {
        return {0, 0};
    }
    return {toSigned(start), toSigned(end)};
}

template <typename Record>
void ActivityDecoder::writeIfKept(Record record) {
    std::tie(record.work.startNs, record.work.endNs) =
        checkedSpan(static_cast<std::uint64_t>(record.work.startNs), static_cast<std::uint64_t>(record.work.endNs));
    if (m_windows.keepsGpuWork(record.work.startNs, record.work.correlation)) {
        m_writer.write(record);
    }
}

void ActivityDecoder::decodeRecord(const CUpti_Activity& record) {
    switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: writeKernel(as<CUpti_ActivityKernel9>(record)); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: writeIfKept(copyOf(as<CUpti_ActivityMemcpy5>(record))); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2: writeIfKept(peerCopyOf(as<CUpti_ActivityMemcpyPtoP4>(record))); break;
    case CUPTI_ACTIVITY_KIND_MEMSET: writeIfKept(memsetOf(as<CUpti_ActivityMemset4>(record))); break;
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: writeIfKept(syncOf(as<CUpti_ActivitySynchronization>(record))); break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: writeCall(as<CUpti_ActivityAPI>(record)); break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD: writeOverhead(as<CUpti_ActivityOverhead>(record)); break;
    case CUPTI_ACTIVITY_KIND_DEVICE: writeDevice(as<CUpti_ActivityDevice4>(record)); break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: writeMemory(as<CUpti_ActivityMemory3>(record)); break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        writeUnifiedMemory(as<CUpti_ActivityUnifiedMemoryCounter2>(record));
        break;
    case CUPTI_ACTIVITY_KIND_ENVIRONMENT: writeSensors(as<CUpti_ActivityEnvironment>(record)); break;
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: {
        const auto& event = as<CUpti_ActivityCudaEvent>(record);
        m_writer.write(spool::EventRecord{event.contextId, event.streamId, event.correlationId, event.eventId});
        break;
    }
    case CUPTI_ACTIVITY_KIND_CONTEXT: {
        const auto& context = as<CUpti_ActivityContext>(record);
        m_writer.write(spool::Context{context.contextId, context.deviceId, context.nullStreamId});
        break;
    }
    default: break;
    }
}

void ActivityDecoder::writeKernel(const CUpti_ActivityKernel9& kernel) {
    writeIfKept(spool::Kernel{workOf(kernel),
                              toSigned(kernel.graphNodeId),
                              kernel.graphId,
                              m_texts.idOf(kernel.name),
                              {kernel.gridX, kernel.gridY, kernel.gridZ},
                              {kernel.blockX, kernel.blockY, kernel.blockZ},
                              {kernel.clusterX, kernel.clusterY, kernel.clusterZ},
                              kernel.staticSharedMemory,
                              kernel.dynamicSharedMemory,
                              kernel.localMemoryPerThread,
                              kernel.registersPerThread});
}

void ActivityDecoder::writeCall(const CUpti_ActivityAPI& call) {
    const bool isOwn = isOwnThread(call.threadId);
    if (isOwn && call.kind == CUPTI_ACTIVITY_KIND_DRIVER && call.cbid == TakeoverWatch::kProbeCall) {
        m_takeover.noteProbeReturned();
        return;
    }
    const auto [startNs, endNs] = checkedSpan(call.start, call.end);
    if (isBookkeepingCall(call.kind, call.cbid) || !(isOwn || m_windows.keepsHostEvent(startNs))) {
        return;
    }
    const std::uint32_t isDriver = call.kind == CUPTI_ACTIVITY_KIND_DRIVER ? 1 : 0;
    const auto [nameId, isNew] = m_callNameIds.try_emplace(std::uint64_t{call.cbid} << 1U | isDriver);
    if (isNew) {
        // The loaded CUPTI knows calls that are newer than any table of ours.
        const char* name = nullptr;
        m_cupti.cuptiGetCallbackName(isDriver != 0 ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API,
                                     call.cbid, &name);
        nameId->second = m_texts.idOf(name);
    }
    m_writer.write(spool::Call{.startNs = startNs,
                               .endNs = endNs,
                               .nameId = nameId->second,
                               .thread = call.threadId,
                               .correlation = call.correlationId,
                               .returnCode = call.returnValue,
                               .isDriver = isDriver,
                               .isOwn = isOwn});
}

void ActivityDecoder::writeOverhead(const CUpti_ActivityOverhead& overhead) {
    const auto [startNs, endNs] = checkedSpan(overhead.start, overhead.end);
    const std::uint32_t thread =
        overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD ? overhead.objectId.pt.threadId : 0;
    // What our own threads spend, as on a probe's buffer, costs the program nothing.
    if (m_windows.keepsHostEvent(startNs) && !isOwnThread(thread)) {
        m_writer.write(spool::Overhead{startNs, endNs, static_cast<std::uint32_t>(overhead.overheadKind), thread});
    }
    if (m_version >= cupti_version::kCuda124) {
        std::free(reinterpret_cast<const OverheadWithData&>(overhead).data);
    }
}

void ActivityDecoder::writeMemory(const CUpti_ActivityMemory3& memory) {
    // A module's variables are left out: the program cannot free them.
    if (memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
        memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ||
        memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED) {
        m_writer.write(spool::MemoryChange{checkedNs(memory.timestamp), memory.address, toSigned(memory.bytes),
                                           memory.deviceId, memory.correlationId,
                                           memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
                                           m_windows.keepsHostEvent(checkedNs(memory.timestamp))});
    }
}

void ActivityDecoder::writeUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& counter) {
    using Kind = spool::UnifiedMemoryKind;
    const std::int64_t startNs = checkedNs(counter.start);
    if (!m_windows.keepsHostEvent(startNs)) {
        return;
    }
    const auto write = [&](Kind kind, std::uint32_t device) {
        m_writer.write(spool::UnifiedMemory{startNs, checkedNs(counter.end), toSigned(counter.value), kind, device});
    };
    switch (counter.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD: write(Kind::ToDevice, counter.dstId); break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH: write(Kind::ToHost, counter.srcId); break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
        write(Kind::BetweenDevices, counter.dstId);
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT: write(Kind::GpuFaults, counter.srcId); break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT:
        // It has no end, and its value is an address.
        m_writer.write(spool::UnifiedMemory{startNs, startNs, 1, Kind::CpuFault});
        break;
    default: break;
    }
}

void ActivityDecoder::writeSensors(const CUpti_ActivityEnvironment& environment) {
    const auto write = [&](spool::SensorKind kind, std::uint32_t value) {
        if (m_windows.keepsHostEvent(checkedNs(environment.timestamp))) {
            m_writer.write(spool::Sensor{checkedNs(environment.timestamp), value, kind, environment.deviceId});
        }
    };
    if (environment.environmentKind == CUPTI_ACTIVITY_ENVIRONMENT_SPEED) {
        write(spool::SensorKind::SmClockMhz, environment.data.speed.smClock);
        write(spool::SensorKind::MemoryClockMhz, environment.data.speed.memoryClock);
    } else if (environment.environmentKind == CUPTI_ACTIVITY_ENVIRONMENT_POWER) {
        write(spool::SensorKind::PowerMilliwatts, environment.data.power.power);
    } else if (environment.environmentKind == CUPTI_ACTIVITY_ENVIRONMENT_TEMPERATURE) {
        write(spool::SensorKind::TemperatureCelsius, environment.data.temperature.gpuTemperature);
    }
}

void ActivityDecoder::writeDevice(const CUpti_ActivityDevice4& device) {
    m_writer.write(spool::Device{toSigned(device.globalMemorySize), toSigned(device.globalMemoryBandwidth * 1000),
                                 device.id, device.computeCapabilityMajor, device.computeCapabilityMinor,
                                 device.numMultiprocessors, device.l2CacheSize, device.coreClockRate,
                                 device.numMemcpyEngines, device.numThreadsPerWarp, device.maxWarpsPerMultiprocessor,
                                 device.maxBlocksPerMultiprocessor, device.maxRegistersPerMultiprocessor,
                                 device.maxRegistersPerBlock, device.maxSharedMemoryPerMultiprocessor,
                                 device.maxSharedMemoryPerBlock, device.maxThreadsPerBlock},
                   device.name == nullptr ? "" : device.name);
}

} // namespace wg::collector
