#include "core/import/spool/spooled_process.h"

#include "core/base/text.h"
#include "core/base/this_process.h"
#include "core/model/cuda_terms.h"
#include "core/model/routine_notes.h"
#include "core/model/untraced.h"

#include <cstring>

namespace wg {
namespace {

std::string_view adviceFor(std::int64_t cuptiResult) {
    switch (cuptiResult) {
    case cupti_result::kNotInitialised:
        return " This CUPTI is probably newer than the driver: choose an older one with --cupti, or update the driver.";
    case cupti_result::kNotPermitted: return " This machine allows profiling only to administrators.";
    default: return "";
    }
}

Process processOf(const spool::FileHeader& header) {
    return {.host = header.host.data(),
            .pid = header.pid,
            .command = header.command.data(),
            .rank = header.hasRank != 0 ? MaybeInt(header.rank) : std::nullopt};
}

} // namespace

SpooledProcess::SpooledProcess(const std::filesystem::path& path, const spool::FileHeader& header,
                               SessionWriter& writer, ProcessMatcher& processes, CollectorState& state)
    : m_reader(path), m_header(header), m_writer(writer), m_state(state),
      m_events(writer, processes.addFromCollector(processOf(header))) {}

void SpooledProcess::poll(const std::function<void(double)>& onProgress) {
    m_reader.poll([this](const spool::Record& record) { take(record); }, onProgress);
    m_annotations.releaseOverdue();
}

void SpooledProcess::listOpenRanges(std::vector<Event>& ranges) const {
    m_annotations.listOpenRanges(m_lastNs, ranges);
    m_pyTorch.listOpenRanges(m_lastNs, ranges);
}

TimeSpan SpooledProcess::seen(std::int64_t startNs, std::int64_t endNs) {
    m_lastNs = std::max(m_lastNs, endNs);
    return {startNs, endNs};
}

GpuWork SpooledProcess::workOf(const spool::Work& work) {
    m_tracedUntilNs = std::max(m_tracedUntilNs, work.endNs);
    return {seen(work.startNs, work.endNs), work.device, work.context, work.stream, work.correlation};
}

NameId SpooledProcess::nameOf(EventKind kind, std::uint32_t textId) {
    const auto [found, isNew] = m_names[indexOf(kind)].try_emplace(textId);
    if (isNew) {
        const std::string_view text =
            isApiCall(kind) ? withoutApiSuffixes(m_texts[textId]) : std::string_view(m_texts[textId]);
        found->second = m_writer.name(kind, text.empty() ? kUnnamed : text);
    }
    return found->second;
}

void SpooledProcess::take(const spool::Record& record) {
    using spool::RecordType;
    switch (record.type) {
    case RecordType::None:
    case RecordType::KernelLaunch:
    case RecordType::CounterValues:
    case RecordType::PcSamples:
    case RecordType::SampledProcess:
    case RecordType::SampledThread:
    case RecordType::SampledFrame:
    case RecordType::CpuSample:
    case RecordType::SamplingNote: break;
    case RecordType::Status: takeStatus(record.as<spool::Status>(), record.text); break;
    case RecordType::Text: m_texts[record.as<spool::Text>().id] = record.text; break;
    case RecordType::Device: takeDevice(record.as<spool::Device>(), record.text); break;
    case RecordType::Kernel: takeKernel(record.as<spool::Kernel>()); break;
    case RecordType::Transfer: takeTransfer(record.as<spool::Transfer>()); break;
    case RecordType::Annotation:
    case RecordType::RangePop:
    case RecordType::RangeEnd:
    case RecordType::CategoryName:
        m_annotations.take(record);
        m_lastNs = std::max(m_lastNs, m_annotations.lastNs());
        break;
    case RecordType::TorchStatus:
    case RecordType::TorchThread:
    case RecordType::TorchDescription:
    case RecordType::TorchStack:
    case RecordType::TorchBegin:
    case RecordType::TorchEnd:
        m_state.wasTorchImported = true;
        m_pyTorch.take(record);
        m_lastNs = std::max(m_lastNs, m_pyTorch.lastNs());
        break;
    case RecordType::MpiStatus:
    case RecordType::MpiCall:
    case RecordType::MpiCompletion:
        m_mpi.take(record);
        m_lastNs = std::max(m_lastNs, m_mpi.lastNs());
        break;
    case RecordType::ObjectName: takeName(record.as<spool::ObjectName>(), record.text); break;
    case RecordType::MemoryChange: m_memory.add(record.as<spool::MemoryChange>()); break;
    case RecordType::UnifiedMemory: takeUnifiedMemory(record.as<spool::UnifiedMemory>()); break;
    case RecordType::Sensor: takeSensor(record.as<spool::Sensor>()); break;
    case RecordType::LaunchStack:
    case RecordType::StackFrame:
    case RecordType::PythonStackFrame:
    case RecordType::Symbol: m_callStacks.take(record); break;
    case RecordType::Context: {
        const auto context = record.as<spool::Context>();
        m_events.addContext(context.id, context.device, context.nullStream);
        break;
    }
    case RecordType::Call: takeCall(record.as<spool::Call>()); break;
    case RecordType::Sync: m_syncs.addSync(record.as<spool::Sync>()); break;
    case RecordType::EventRecord: m_syncs.addEventRecord(record.as<spool::EventRecord>()); break;
    case RecordType::Overhead: {
        const auto overhead = record.as<spool::Overhead>();
        m_events.addOverhead(seen(overhead.startNs, overhead.endNs), overhead.kind, unlessZero(overhead.thread));
        break;
    }
    }
}

void SpooledProcess::takeStatus(const spool::Status& status, std::string_view text) {
    const bool isAboutNvtx =
        status.code == spool::StatusCode::CaptureOpened || status.code == spool::StatusCode::DeferredNvtxEvents;
    m_state.wasCudaStarted = m_state.wasCudaStarted || !isAboutNvtx;
    const auto fail = [this](std::string code, std::string message) {
        m_state.failures[{std::move(code), std::move(message)}].push_back(std::to_string(m_header.pid));
    };
    switch (status.code) {
    case spool::StatusCode::None:
    case spool::StatusCode::LaunchNotIsolated: break;
    case spool::StatusCode::CuptiLoaded:
        m_writer.report(
            {Severity::Note, std::string(kCuptiNote), fmt::format("CUPTI version {}, from {}.", status.number, text)});
        break;
    case spool::StatusCode::CuptiNotFound:
        fail("cupti_not_found",
             fmt::format("GPU work was not recorded because CUPTI was not found: {}. Install the CUDA Toolkit or "
                         "'pip install nvidia-cuda-cupti', or give its path with --cupti.",
                         text));
        break;
    case spool::StatusCode::OtherProfiler:
        fail("other_profiler",
             fmt::format("GPU work was not recorded because another profiler is attached{}. CUPTI serves one tool at a "
                         "time: run without Nsight, cuda-gdb, compute-sanitizer or torch.profiler.",
                         text.empty() ? "" : fmt::format(" ({})", text)));
        break;
    case spool::StatusCode::CuptiFailed:
        fail("cupti_failed", fmt::format("CUPTI could not trace the GPU: {}.{}", text, adviceFor(status.number)));
        break;
    case spool::StatusCode::CuptiComplaint:
        m_writer.report({Severity::Warning, "cupti_error", fmt::format("Some records may be missing: {}.", text)});
        break;
    case spool::StatusCode::RecordsDropped:
        m_droppedRecords = saturatingAdd(m_droppedRecords, std::max<std::int64_t>(status.number, 0));
        break;
    case spool::StatusCode::CaptureOpened: m_state.wasCaptureOpened = true; break;
    case spool::StatusCode::CuptiTakenOver:
        fail("cupti_taken_over",
             "The program started a profiler of its own, such as torch.profiler, which took CUPTI's records. GPU work "
             "and CUDA calls are missing from there on. Record without that profiler, or open that profiler's trace.");
        [[fallthrough]];
    case spool::StatusCode::CuptiShutDown:
        m_hasLostCupti = true;
        m_tracedUntilNs = std::max(m_tracedUntilNs, status.number);
        break;
    case spool::StatusCode::GpuBusyAtExit:
        fail("gpu_busy_at_exit", fmt::format("The program exited with GPU work that had still not finished {} s later. "
                                             "That work is missing. Synchronise before the program exits.",
                                             status.number));
        break;
    case spool::StatusCode::DeferredNvtxEvents:
        m_writer.report({Severity::Warning, "nvtx_deferred",
                         "Not recorded: the NVTX events that the program submitted with timestamps of its own."});
        break;
    }
}

void SpooledProcess::takeDevice(const spool::Device& device, std::string_view name) {
    m_writer.describeDevice({m_events.process(), device.id},
                            {std::string(name), device.computeMajor, device.computeMinor, device.multiprocessors,
                             device.memoryBytes, device.memoryBandwidthBytesPerS, device.l2CacheBytes, device.clockKhz,
                             device.copyEngines, device.warpSize, device.maxWarpsPerSm, device.maxBlocksPerSm,
                             device.registersPerSm, device.registersPerBlock, device.sharedBytesPerSm,
                             device.sharedBytesPerBlock, device.maxThreadsPerBlock});
}

void SpooledProcess::takeKernel(const spool::Kernel& kernel) {
    m_events.addKernel(workOf(kernel.work), nameOf(EventKind::Kernel, kernel.nameId),
                       {kernel.grid[0], kernel.grid[1], kernel.grid[2], kernel.block[0], kernel.block[1],
                        kernel.block[2], kernel.registers, kernel.staticSharedBytes, kernel.dynamicSharedBytes,
                        kernel.localBytesPerThread, kernel.cluster[0], kernel.cluster[1], kernel.cluster[2],
                        kernel.graph, kernel.graphNode});
}

void SpooledProcess::takeTransfer(const spool::Transfer& transfer) {
    if (transfer.isMemset != 0) {
        m_events.addMemset(workOf(transfer.work), transfer.bytes,
                           {{}, {}, transfer.destinationKind, {}, {}, transfer.graph, transfer.graphNode});
        return;
    }
    m_events.addMemcpy(workOf(transfer.work), transfer.bytes,
                       {transfer.direction, transfer.sourceKind, transfer.destinationKind,
                        unlessInvalidId(transfer.sourceDevice), unlessInvalidId(transfer.destinationDevice),
                        transfer.graph, transfer.graphNode});
}

void SpooledProcess::takeCall(const spool::Call& call) {
    const EventKind kind = call.isDriver != 0 ? EventKind::DriverCall : EventKind::RuntimeCall;
    if (call.isOwn == 0) {
        m_events.addCall(kind, seen(call.startNs, call.endNs), nameOf(kind, call.nameId), call.thread, call.correlation,
                         call.returnCode);
    }
    m_syncs.addCall(call, m_texts[call.nameId]);
}

void SpooledProcess::takeUnifiedMemory(const spool::UnifiedMemory& activity) {
    using Kind = spool::UnifiedMemoryKind;
    const TimeSpan span = seen(activity.startNs, activity.endNs);
    const std::int64_t amount = std::max<std::int64_t>(activity.amount, 0);
    switch (activity.kind) {
    case Kind::ToDevice: m_events.addMigration(span, activity.device, kHostToDevice, amount); break;
    case Kind::ToHost: m_events.addMigration(span, activity.device, kDeviceToHost, amount); break;
    case Kind::BetweenDevices: m_events.addMigration(span, activity.device, kDeviceToDevice, amount); break;
    case Kind::CpuFault: m_events.addPageFaults(span, {}, amount); break;
    case Kind::GpuFaults: m_events.addPageFaults(span, activity.device, amount); break;
    }
}

void SpooledProcess::takeSensor(const spool::Sensor& sensor) {
    constexpr auto kSeries = std::to_array<std::pair<Series, double>>(
        {{{"Power", "W"}, 1000}, {{"SM clock", "MHz"}, 1}, {{"Memory clock", "MHz"}, 1}, {{"Temperature", "°C"}, 1}});
    if (indexOf(sensor.kind) < kSeries.size()) {
        const auto [series, divisor] = kSeries[indexOf(sensor.kind)];
        m_events.addReading(sensor.timeNs, sensor.device, series, static_cast<double>(sensor.value) / divisor);
    }
}

void SpooledProcess::takeName(const spool::ObjectName& object, std::string_view name) {
    const ScopedId id{m_events.process(), object.id};
    if (object.object == spool::NamedObject::Stream) {
        m_writer.nameStream(id, name);
    } else if (object.object == spool::NamedObject::Thread || !m_writer.catalog().threadNames.contains(id)) {
        m_writer.nameThread(id, name);
    }
}

void SpooledProcess::reportLoss(std::string code, std::string message) {
    m_writer.info().complete = false;
    m_writer.report({Severity::Warning, std::move(code), std::move(message)});
}

void SpooledProcess::finish(SymbolFinder& symbols) {
    m_syncs.finish();
    m_events.finish();
    m_annotations.finish(m_lastNs, m_header.pid);
    m_pyTorch.finish(m_lastNs, m_header.pid);
    m_mpi.finish();

    m_header = m_reader.readHeader().value_or(m_header);
    m_memory.finish(m_header.hasFlushedAll != 0 && m_header.isFlushRequested == 0 && m_header.writeError == 0 &&
                    m_droppedRecords == 0 && !m_hasLostCupti);
    m_callStacks.finish(m_header.host.data() == hostName() ? &symbols : nullptr);
    reportLosses();
}

void SpooledProcess::markUntracedRest() {
    const MaybeInt endNs = m_writer.lastEndNs();
    const bool hasStopped = m_hasLostCupti || (isTracingCuda() && m_header.writeError != 0);
    if (const std::int64_t startNs = std::max(m_tracedUntilNs, m_writer.firstStartNs().value_or(0));
        hasStopped && endNs > startNs) {
        m_writer.add({.kind = EventKind::Overhead,
                      .span = {startNs, *endNs},
                      .track = m_events.threadTrack({}),
                      .name = m_writer.name(EventKind::Overhead, kUntracedName)});
    }
}

void SpooledProcess::reportLosses() {
    const spool::FileHeader& header = m_header;
    if (header.lostChildren > 0) {
        reportLoss(
            "process_not_recorded",
            fmt::format("Not recorded: process {}{}, a child of process {}, which could not open its spool: {}.",
                        header.lostChildPid,
                        header.lostChildren > 1 ? fmt::format(" and {} more like it", header.lostChildren - 1) : "",
                        header.pid, std::strerror(static_cast<int>(header.lostChildError))));
    }
    if (m_droppedRecords > 0) {
        m_writer.report({Severity::Warning, "dropped",
                         fmt::format("CUPTI dropped {} in process {}, so its totals are too low.",
                                     counted(m_droppedRecords, "record"), header.pid),
                         m_droppedRecords});
    }
    if (header.writeError != 0) {
        reportLoss("spool_failed",
                   fmt::format("Recording of process {} ended early: {}. Everything before that was kept.", header.pid,
                               std::strerror(static_cast<int>(header.writeError))));
    }
    if (m_reader.isDamaged()) {
        reportLoss("spool_damaged",
                   fmt::format("The spool of process {} is cut or damaged. Its whole records were kept.", header.pid));
    }
    if (header.isTracingCuda != 0 && header.hasFlushedAll == 0 && !m_hasLostCupti) {
        reportLoss("not_flushed", fmt::format("Process {} did not exit normally while it was recorded, so its last GPU "
                                              "work and API calls may be missing.",
                                              header.pid));
    }
}

} // namespace wg
