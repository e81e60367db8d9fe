#include "core/import/nsys/nsys_importer.h"

#include "core/base/text.h"
#include "core/import/common/cupti_columns.h"
#include "core/import/common/range_matcher.h"
#include "core/model/cuda_terms.h"
#include "core/storage/tables/schema.h"

namespace wg {
namespace {

constexpr std::string_view kKernels = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr std::string_view kCopies = "CUPTI_ACTIVITY_KIND_MEMCPY";
constexpr std::string_view kMemsets = "CUPTI_ACTIVITY_KIND_MEMSET";
constexpr std::string_view kGraphs = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
constexpr std::string_view kSyncs = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION";
constexpr std::string_view kCalls = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr std::string_view kNvtx = "NVTX_EVENTS";

// A global id is 16 bits of machine, 24 of process and 24 of thread.
constexpr int kThreadBits = 24;
constexpr std::int64_t kIdMask = (1 << kThreadBits) - 1;

/// In the order of `Fields<Device>`.
const Columns kDeviceColumns{"computeMajor",         "computeMinor",  "smCount",          "totalMemory",
                             "memoryBandwidth",      "l2CacheSize",   "clockRate",        "asyncEngines",
                             "threadsPerWarp",       "maxWarpsPerSm", "maxBlocksPerSm",   "maxRegistersPerSm",
                             "maxRegistersPerBlock", "maxShmemPerSm", "maxShmemPerBlock", "maxThreadsPerBlock"};

/// Nsight Systems counts memory kinds from pageable, and CUPTI from unknown.
MaybeInt memoryKindOf(MaybeInt kind) {
    return kind && *kind >= 0 && *kind + 1 < std::ssize(kMemoryKinds) ? MaybeInt(*kind + 1) : std::nullopt;
}

class Importer {
public:
    Importer(const Database& database, SessionWriter& writer, const Progress& progress)
        : m_database(database), m_writer(writer), m_selectText(database, "SELECT value FROM StringIds WHERE id = ?"),
          m_rows(database, {kKernels, kCopies, kMemsets, kGraphs, kSyncs, kCalls, kNvtx}, progress) {}

    void run() {
        m_writer.checkRoomFor(m_rows.total());
        readCalls();
        readKernels();
        readTransfers();
        readWaitsFaultsAndOverhead();
        readAnnotations();
        describeProcesses();
        describeStreams();
        describeDevices();
        m_writer.info().clockToEpochNs = table("TARGET_INFO_SESSION_START_TIME").firstValue("utcEpochNs");
        table("TARGET_INFO_SYSTEM_ENV").forEach({"name", "value"}, [&](const ForeignRow& row) {
            if (row.text(0) == "NvDriverVersion") {
                m_writer.info().driverVersion = validUtf8(row.text(1));
            } else if (row.text(0) == "CudaDriverVersion") {
                m_writer.info().driverCudaVersion = unlessZero(row.integer(1));
            }
        });
        std::int64_t unread = 0;
        for (const std::string_view name : {"OSRT_API", "CUBLAS_EVENTS", "CUDNN_EVENTS", "MPI_P2P_EVENTS",
                                            "MPI_COLLECTIVES_EVENTS", "COMPOSITE_EVENTS", "GPU_METRICS"}) {
            unread += table(name).approximateRows();
        }
        reportUnread(m_writer, unread, "library call or sample", "library calls and samples");
    }

private:
    [[nodiscard]] ForeignTable table(std::string_view name) const { return {m_database, std::string(name)}; }

    std::string text(MaybeInt id) {
        const Statement::Use use(m_selectText);
        return std::string(id && m_selectText.with(*id).step() ? m_selectText.text(0) : "");
    }

    NameId nameOf(EventKind kind, MaybeInt textId) {
        const auto [found, isNew] = m_names[indexOf(kind)].try_emplace(textId.value_or(-1));
        if (isNew) {
            const std::string name = text(textId);
            found->second = m_writer.name(kind, name.empty()      ? kUnnamed
                                                : isApiCall(kind) ? withoutApiSuffixes(name)
                                                                  : name);
        }
        return found->second;
    }

    CuptiEvents& processOf(std::int64_t globalId) {
        const std::int64_t key = globalId >> kThreadBits;
        const auto found = m_processes.find(key);
        return found != m_processes.end() ? found->second
                                          : m_processes
                                                .try_emplace(key, m_writer, m_writer.addProcess({{}, key & kIdMask}),
                                                             CuptiEvents::Clock::Signed)
                                                .first->second;
    }

    /// Visits the process, the common fields, and from column 7 on `own`.
    template <typename Visit>
    void readWork(std::string_view name, const Columns& own, Visit visit) {
        m_rows.forEach(name, joined(joined(kWorkColumns, {"globalPid"}), own),
                       [&](const ForeignRow& row) { visit(processOf(row.integer(6)), readGpuWork(row), row); });
    }

    void readCalls() {
        constexpr std::int64_t kDriver = 1;
        constexpr std::int64_t kBacktrace = 67;
        m_rows.forEach(kCalls, {"start", "end", "eventClass", "globalTid", "nameId", "correlationId", "returnValue"},
                       [&](const ForeignRow& row) {
                           // A backtrace row repeats a call.
                           if (const std::int64_t type = row.integer(2); type != kBacktrace) {
                               const EventKind kind = type == kDriver ? EventKind::DriverCall : EventKind::RuntimeCall;
                               processOf(row.integer(3))
                                   .addCall(kind, row.span(), nameOf(kind, row.maybeInteger(4)),
                                            row.uint32(3) & kIdMask, row.uint32(5), row.maybeInteger(6));
                           }
                       });
    }

    void readKernels() {
        readWork(kKernels, joined({"demangledName", "shortName"}, kLaunchColumns),
                 [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
                     events.addKernel(
                         work,
                         nameOf(EventKind::Kernel, row.maybeInteger(7) ? row.maybeInteger(7) : row.maybeInteger(8)),
                         readFields<Launch>(row, 9));
                 });
        readWork(kGraphs, {"graphId"}, [](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
            events.addGraph(work, row.maybeInteger(7));
        });
    }

    void readTransfers() {
        constexpr std::int64_t kFirstMigration = 11;
        constexpr auto kMigrationDirections = std::to_array({kHostToDevice, kDeviceToHost, kDeviceToDevice});
        readWork(kCopies, joined({"bytes"}, kMemcpyColumns),
                 [&](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
                     auto copy = readFields<Transfer>(row, 8);
                     if (copy.direction >= kFirstMigration &&
                         copy.direction < kFirstMigration + std::ssize(kMigrationDirections)) {
                         events.addMigration(
                             work.span, work.device,
                             kMigrationDirections[static_cast<std::size_t>(*copy.direction - kFirstMigration)],
                             row.maybeInteger(7));
                         return;
                     }
                     copy.sourceKind = memoryKindOf(copy.sourceKind);
                     copy.destinationKind = memoryKindOf(copy.destinationKind);
                     events.addMemcpy(work, row.maybeInteger(7), copy);
                 });
        readWork(kMemsets, {"bytes", "memKind", "graphNodeId"},
                 [](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
                     events.addMemset(
                         work, row.maybeInteger(7),
                         {.destinationKind = memoryKindOf(row.maybeInteger(8)), .graphNode = row.maybeInteger(9)});
                 });
    }

    void readWaitsFaultsAndOverhead() {
        readWork(kSyncs, {"eventId"}, [](CuptiEvents& events, const GpuWork& work, const ForeignRow& row) {
            // The numbering of `syncType` changed between versions, but what was waited for says the same.
            const bool hasEvent = unlessInvalidId(row.maybeInteger(7)).has_value();
            const bool hasStream = unlessInvalidId(work.stream).has_value();
            events.addContext(work.context, work.device, {});
            events.addSync(work, hasEvent ? (hasStream ? 2 : 1) : (hasStream ? 3 : 4), row.maybeInteger(7));
        });
        table("CUDA_UM_CPU_PAGE_FAULT_EVENTS").forEach({"start", "start", "globalPid"}, [&](const ForeignRow& row) {
            processOf(row.integer(2)).addPageFaults(row.span(), {}, 1);
        });
        table("CUDA_UM_GPU_PAGE_FAULT_EVENTS")
            .forEach({"start", "end", "globalPid", "deviceId", "numberOfPageFaults"}, [&](const ForeignRow& row) {
                processOf(row.integer(2)).addPageFaults(row.span(), row.integer(3), row.maybeInteger(4));
            });
        for (const std::string_view name : {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"}) {
            table(name).forEach({"start", "end", "globalTid", "nameId"}, [&](const ForeignRow& row) {
                // The profiler's own helpers, and processes that never used CUDA, would only add empty groups.
                if (const auto process = m_processes.find(row.integer(2) >> kThreadBits);
                    process != m_processes.end()) {
                    m_writer.add({EventKind::Overhead, row.span(),
                                  process->second.threadTrack(row.integer(2) & kIdMask),
                                  nameOf(EventKind::Overhead, row.maybeInteger(3))});
                }
            });
        }
    }

    void readAnnotations() {
        enum Type : std::uint8_t {
            Mark = 34,
            ThreadName = 39,
            PushPop = 59,
            StartEnd = 60,
            TextMark = 65,
            TextPushPop = 70,
            TextStartEnd = 71,
            Domain = 75
        };
        const Columns columns{"start", "end", "eventType", "globalTid", "domainId", "text", "textId", "color"};
        std::map<std::pair<std::int64_t, std::int64_t>, std::string> domains;
        const auto textOf = [this](const ForeignRow& row) {
            return row.text(5).empty() ? text(row.maybeInteger(6)) : std::string(row.text(5));
        };
        table(kNvtx).forEach({"", "", "eventType", "globalTid", "domainId", "text", "textId"},
                             [&](const ForeignRow& row) {
                                 if (row.integer(2) == Domain) {
                                     domains[{row.integer(3) >> kThreadBits, row.integer(4)}] = textOf(row);
                                 } else if (row.integer(2) == ThreadName) {
                                     m_threadNames[row.integer(3)] = textOf(row);
                                 }
                             });
        std::map<std::pair<std::int64_t, std::int64_t>, TrackId> tracks;
        RangeMatcher ranges(m_writer);
        m_rows.forEach(kNvtx, columns, [&](const ForeignRow& row) {
            const std::int64_t type = row.integer(2);
            const EventKind kind = type == Mark || type == TextMark ? EventKind::Mark : EventKind::Range;
            if (kind == EventKind::Range && type != PushPop && type != StartEnd && type != TextPushPop &&
                type != TextStartEnd) {
                return;
            }
            const std::int64_t thread = row.integer(3);
            const auto [track, isNew] = tracks.try_emplace({thread, row.integer(4)});
            if (isNew) {
                const std::string unnamed = row.integer(4) == 0 ? "" : fmt::format("domain {}", row.integer(4));
                track->second = processOf(thread).threadTrack(
                    thread & kIdMask,
                    domains.try_emplace({thread >> kThreadBits, row.integer(4)}, unnamed).first->second);
            }
            const NameId name =
                row.text(5).empty() ? nameOf(kind, row.maybeInteger(6)) : m_writer.name(kind, row.text(5));
            const bool hasEnd = kind == EventKind::Range && row.maybeInteger(1);
            const Event event{kind,
                              {row.integer(0), row.integer(hasEnd ? 1 : 0)},
                              track->second,
                              name,
                              0,
                              {},
                              row.maybeInteger(7) ? MaybeInt(row.uint32(7)) : std::nullopt};
            if (hasEnd || kind == EventKind::Mark) {
                m_writer.add(event);
            } else {
                ranges.addNeverClosed({event});
            }
        });
        ranges.finish(m_writer.lastEndNs().value_or(0));
    }

    void describeProcesses() {
        table("ThreadNames").forEach({"globalTid", "nameId"}, [&](const ForeignRow& row) {
            if (m_processes.contains(row.integer(0) >> kThreadBits)) {
                m_threadNames.try_emplace(row.integer(0), text(row.maybeInteger(1)));
            }
        });
        for (const auto& [thread, name] : m_threadNames) {
            m_writer.nameThread({processOf(thread).process(), thread & kIdMask}, name);
        }
        table("PROCESSES").forEach({"globalPid", "name"}, [&](const ForeignRow& row) {
            if (const auto found = m_processes.find(row.integer(0) >> kThreadBits); found != m_processes.end()) {
                m_writer.describeProcess(found->second.process(),
                                         {{}, found->first & kIdMask, std::string(row.text(1))});
            }
        });
        for (auto& [key, events] : m_processes) {
            events.finish();
        }
    }

    void describeStreams() {
        const auto forEachStream = [this](std::string_view name, std::string_view column, const auto& visit) {
            table(name).forEach({"processId", column, "name"}, [&](const ForeignRow& row) {
                for (const auto& [key, events] : m_processes) {
                    if ((key & kIdMask) == row.integer(0)) {
                        visit(ScopedId(events.process(), row.integer(1)), row.text(2));
                    }
                }
            });
        };
        const auto markDefault = [this](ScopedId stream, std::string_view) { m_writer.markDefaultStream(stream); };
        forEachStream("TARGET_INFO_CUDA_CONTEXT_INFO", "nullStreamId", markDefault);
        forEachStream("TARGET_INFO_CUDA_NULL_STREAM", "streamId", markDefault);
        forEachStream("TARGET_INFO_NVTX_CUDA_STREAM", "streamId",
                      [this](ScopedId stream, std::string_view name) { m_writer.nameStream(stream, name); });
    }

    /// A GPU's `id` is not the number by which CUDA knows it, and that can differ from one process to the next.
    void describeDevices() {
        std::multimap<std::int64_t, std::pair<std::int64_t, std::int64_t>> pidAndNumberOfGpu;
        table("TARGET_INFO_CUDA_DEVICE").forEach({"gpuId", "pid", "cudaId"}, [&](const ForeignRow& row) {
            pidAndNumberOfGpu.insert({row.integer(0), {row.integer(1), row.integer(2)}});
        });
        for (const std::string_view name : {"TARGET_INFO_CUDA_GPU", "TARGET_INFO_GPU"}) {
            table(name).forEach(
                joined({"id", "cuDevice", "deviceId", "name"}, kDeviceColumns), [&](const ForeignRow& row) {
                    auto device = readFields<Device>(row, 4);
                    device.name = row.text(3);
                    device.clockKhz = device.clockKhz ? MaybeInt(*device.clockKhz / 1000) : std::nullopt;
                    const auto mapped = pidAndNumberOfGpu.equal_range(row.integer(0));
                    for (const auto& [key, events] : m_processes) {
                        if (pidAndNumberOfGpu.empty()) {
                            m_writer.describeDevice({events.process(), row.integer(row.maybeInteger(1)   ? 1
                                                                                   : row.maybeInteger(2) ? 2
                                                                                                         : 0)},
                                                    device);
                        }
                        for (auto entry = mapped.first; entry != mapped.second; ++entry) {
                            if (entry->second.first == (key & kIdMask)) {
                                m_writer.describeDevice({events.process(), entry->second.second}, device);
                            }
                        }
                    }
                });
        }
    }

    const Database& m_database;
    SessionWriter& m_writer;
    Statement m_selectText;
    CountedRows m_rows;
    /// By machine and pid.
    std::map<std::int64_t, CuptiEvents> m_processes;
    std::map<std::int64_t, std::string> m_threadNames;
    std::array<std::unordered_map<std::int64_t, NameId>, kEventKindCount> m_names;
};

} // namespace

void importNsys(const std::filesystem::path& path, const std::string& displayName, SessionWriter& writer,
                const Progress& progress) {
    const Database database(path, Database::Mode::ReadForeign, displayName);
    Importer(database, writer, progress).run();
}

} // namespace wg
