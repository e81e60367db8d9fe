#include "collector/inject/activity_decoder.h"

namespace wg::collector {
namespace {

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
    CUpti_Activity* record = nullptr;
    CUptiResult result = CUPTI_SUCCESS;
    while ((result = m_cupti.cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &record)) == CUPTI_SUCCESS) {
        decodeRecord(*record);
    }
    return result;
}

template <typename Record>
void ActivityDecoder::writeIfKept(const Record& record) {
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
    if (!m_windows.keepsHostEvent(toSigned(call.start))) {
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
    m_writer.write(spool::Call{toSigned(call.start), toSigned(call.end), nameId->second, call.threadId,
                               call.correlationId, call.returnValue, isDriver});
}

void ActivityDecoder::writeOverhead(const CUpti_ActivityOverhead& overhead) {
    if (m_windows.keepsHostEvent(toSigned(overhead.start))) {
        const bool hasThread = overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD;
        m_writer.write(spool::Overhead{toSigned(overhead.start), toSigned(overhead.end),
                                       static_cast<std::uint32_t>(overhead.overheadKind),
                                       hasThread ? overhead.objectId.pt.threadId : 0});
    }
}

void ActivityDecoder::writeMemory(const CUpti_ActivityMemory3& memory) {
    // A module's variables are left out: the program cannot free them.
    if (memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
        memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ||
        memory.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED) {
        m_writer.write(spool::MemoryChange{toSigned(memory.timestamp), memory.address, toSigned(memory.bytes),
                                           memory.deviceId, memory.correlationId,
                                           memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
                                           m_windows.keepsHostEvent(toSigned(memory.timestamp))});
    }
}

void ActivityDecoder::writeUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& counter) {
    using Kind = spool::UnifiedMemoryKind;
    const std::int64_t startNs = toSigned(counter.start);
    if (!m_windows.keepsHostEvent(startNs)) {
        return;
    }
    const auto write = [&](Kind kind, std::uint32_t device) {
        m_writer.write(spool::UnifiedMemory{startNs, toSigned(counter.end), toSigned(counter.value), kind, device});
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
        if (m_windows.keepsHostEvent(toSigned(environment.timestamp))) {
            m_writer.write(spool::Sensor{toSigned(environment.timestamp), value, kind, environment.deviceId});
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
