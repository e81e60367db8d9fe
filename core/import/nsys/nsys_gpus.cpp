#include "core/import/nsys/nsys_gpus.h"

namespace wg {
namespace {

constexpr auto kNsysDeviceColumns = std::to_array<Field<Device>>({
    {"computeMajor", &Device::computeMajor},
    {"computeMinor", &Device::computeMinor},
    {"smCount", &Device::multiprocessors},
    {"totalMemory", &Device::memoryBytes},
    {"memoryBandwidth", &Device::memoryBandwidthBytesPerS},
    {"l2CacheSize", &Device::l2CacheBytes},
    {"asyncEngines", &Device::copyEngines},
    {"threadsPerWarp", &Device::warpSize},
    {"maxWarpsPerSm", &Device::maxWarpsPerSm},
    {"maxBlocksPerSm", &Device::maxBlocksPerSm},
    {"maxRegistersPerSm", &Device::registersPerSm},
    {"maxRegistersPerBlock", &Device::registersPerBlock},
    {"maxShmemPerSm", &Device::sharedBytesPerSm},
    {"maxShmemPerBlock", &Device::sharedBytesPerBlock},
    {"maxThreadsPerBlock", &Device::maxThreadsPerBlock},
});

/// Newer files say for each process what CUDA calls each GPU.
void readCudaNumbers(NsysImport& job, ForeignTable& table, std::map<std::int64_t, NsysGpu>& gpus) {
    const auto processesByPid = job.processes.byPid();
    const Column gpu = table.column("gpuId");
    const Column pid = table.column("pid");
    const Column number = table.column("cudaId");
    table.forEach([&](const ForeignRow& row) {
        for (auto [entry, end] = processesByPid.equal_range(row.integer(pid)); entry != end; ++entry) {
            gpus[row.integer(gpu)].cudaDevices.emplace_back(entry->second, row.integer(number));
        }
    });
}

/// The oldest files list the GPUs in TARGET_INFO_CUDA_GPU, and call CUDA's number `deviceId`.
void readGpuTable(NsysImport& job, std::string_view name, bool hasCudaNumbers, std::map<std::int64_t, NsysGpu>& gpus) {
    ForeignTable table = job.table(name);
    const Column id = table.column("id");
    const Column cuDevice = table.column("cuDevice");
    const Column deviceId = table.column("deviceId");
    const Column gpuName = table.column("name");
    const Column clockHz = table.column("clockRate");
    const RecordColumns<Device> properties(table, kNsysDeviceColumns);
    table.forEach([&](const ForeignRow& row) {
        const std::int64_t number =
            row.maybeInteger(cuDevice).value_or(row.maybeInteger(deviceId).value_or(row.integer(id)));
        NsysGpu& gpu = gpus[row.maybeInteger(id).value_or(number)];
        gpu.device = properties.read(row);
        gpu.device.name = row.text(gpuName);
        if (const MaybeInt hertz = row.maybeInteger(clockHz)) {
            gpu.device.clockKhz = *hertz / 1000;
        }
        if (!hasCudaNumbers) {
            gpu.cudaDevices.clear();
            for (const auto& [process, events] : job.processes.all()) {
                gpu.cudaDevices.emplace_back(events.process(), number);
            }
        }
        for (const ScopedId& device : gpu.cudaDevices) {
            job.writer.describeDevice(device, gpu.device);
        }
    });
}

} // namespace

std::map<std::int64_t, NsysGpu> readNsysGpus(NsysImport& job) {
    std::map<std::int64_t, NsysGpu> gpus;
    ForeignTable cudaNumbers = job.table("TARGET_INFO_CUDA_DEVICE");
    readCudaNumbers(job, cudaNumbers, gpus);
    for (const std::string_view name : {"TARGET_INFO_CUDA_GPU", "TARGET_INFO_GPU"}) {
        readGpuTable(job, name, cudaNumbers.approximateRows() > 0, gpus);
    }
    return gpus;
}

} // namespace wg
