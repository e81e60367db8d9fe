#include "core/import/nvprof/nvprof_importer.h"

#include "core/base/text.h"
#include "core/import/common/cupti_columns.h"
#include "core/import/common/range_matcher.h"
#include "core/import/nvprof/nvprof_clock.h"
#include "core/import/nvprof/nvprof_metrics.h"
#include "core/model/cuda_terms.h"
#include "core/storage/tables/schema.h"

namespace wg {
namespace {

constexpr auto kKernelTables = std::to_array<std::string_view>({"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"});
constexpr auto kOtherEventTables =
    std::to_array<std::string_view>({"MEMCPY", "MEMCPY2", "MEMSET", "RUNTIME", "DRIVER", "SYNCHRONIZATION", "OVERHEAD",
                                     "MARKER", "GRAPH_TRACE", "UNIFIED_MEMORY_COUNTER"});

/// In the order of `Fields<T>`.
const Columns kMemsetColumns{"", "", "memoryKind", "", "", "graphId", "graphNodeId"};
const Columns kDeviceColumns{"computeCapabilityMajor",
                             "computeCapabilityMinor",
                             "numMultiprocessors",
                             "globalMemorySize",
                             "globalMemoryBandwidth",
                             "l2CacheSize",
                             "coreClockRate",
                             "numMemcpyEngines",
                             "numThreadsPerWarp",
                             "maxWarpsPerMultiprocessor",
                             "maxBlocksPerMultiprocessor",
                             "maxRegistersPerMultiprocessor",
                             "maxRegistersPerBlock",
                             "maxSharedMemoryPerMultiprocessor",
                             "maxSharedMemoryPerBlock",
                             "maxThreadsPerBlock"};

/// `own` is column 6.
Columns workColumns(std::string_view own, const Columns& rest = {}) {
    return joined(joined(kWorkColumns, {own}), rest);
}

std::vector<std::string> eventTables() {
    std::vector<std::string> names;
    std::ranges::transform(kKernelTables, std::back_inserter(names), NvprofDatabase::tableName);
    std::ranges::transform(kOtherEventTables, std::back_inserter(names), NvprofDatabase::tableName);
    return names;
}

class Importer {
public:
    Importer(NvprofDatabase& file, SessionWriter& writer, const Progress& progress, ProcessId process)
        : m_file(file), m_writer(writer), m_rows(file.database(), eventTables(), progress), m_events(writer, process) {}

    void run() {
        // A range is two rows.
        m_writer.checkRoomFor(m_rows.total() - m_file.table("MARKER").approximateRows() / 2,
                              ForeignTable(m_file.database(), "StringTable").approximateRows());

        alignClocks();
        readDevices();
        readNames();
        readCalls("RUNTIME", EventKind::RuntimeCall);
        readCalls("DRIVER", EventKind::DriverCall);
        readKernels();
        readTransfers();
        readUnifiedMemory();
        readWaitsAndOverhead();
        m_events.finish();
        readMarkers();
        reportUnreadTables();
        if (m_writer.lastEndNs() > kEarliestEpochNs) {
            m_writer.info().clockToEpochNs = 0;
        }
    }

private:
    template <typename Visit>
    void readEvents(std::string_view table, const Columns& columns, Visit visit) {
        m_rows.forEach(NvprofDatabase::tableName(table), columns, visit);
    }

    NameId nameOf(EventKind kind, std::int64_t textId) {
        const auto [found, isNew] = m_names[indexOf(kind)].try_emplace(textId);
        if (isNew) {
            const std::string text = isApiCall(kind) ? apiName(kind, textId) : m_file.text(textId);
            found->second = m_writer.name(kind, text.empty() ? kUnnamed : text);
        }
        return found->second;
    }

    void alignClocks() {
        const std::int64_t correctionNs = gpuClockCorrectionNs(m_file);
        if (correctionNs == 0) {
            return;
        }
        m_events.shiftGpuClock(correctionNs);
        m_writer.report({Severity::Warning, "gpu_clock_shifted",
                         fmt::format("The GPU's clock ran {} s {} the host's. GPU times were shifted by that, so "
                                     "that work follows its launch. Durations are exact; launch latencies are not.",
                                     formatSeconds(std::abs(correctionNs)), correctionNs < 0 ? "ahead of" : "behind")});
    }

    void readDevices() {
        m_file.table("DEVICE").forEach(joined({"id", "name"}, kDeviceColumns), [&](const ForeignRow& row) {
            auto device = readFields<Device>(row, 2);
            device.name = m_file.text(row.integer(1));
            if (const MaybeInt kilobytesPerS = device.memoryBandwidthBytesPerS) {
                device.memoryBandwidthBytesPerS =
                    std::clamp<std::int64_t>(*kilobytesPerS, 0, kMaxSessionNs / 1000) * 1000;
            }
            m_writer.describeDevice({m_events.process(), row.integer(0)}, std::move(device));
        });
        m_file.table("CONTEXT").forEach({"contextId", "deviceId", "nullStreamId"}, [&](const ForeignRow& row) {
            m_events.addContext(row.uint32(0), row.uint32(1), row.maybeInteger(2));
        });
    }

    void readNames() {
        m_file.table("NAME").forEach({"objectKind", "objectId", "name"}, [&](const ForeignRow& row) {
            const NvprofObject object = NvprofObject::read(row, 0);
            if (object.thread) {
                m_writer.nameThread({m_events.process(), *object.thread}, m_file.text(row.integer(2)));
            } else if (object.stream) {
                m_writer.nameStream({m_events.process(), *object.stream}, m_file.text(row.integer(2)));
            }
        });
    }

    void readCalls(std::string_view table, EventKind kind) {
        readEvents(table, {"start", "end", "cbid", "threadId", "correlationId", "returnValue"},
                   [&](const ForeignRow& row) {
                       m_events.addCall(kind, row.span(), nameOf(kind, row.integer(2)), row.uint32(3), row.uint32(4),
                                        row.maybeInteger(5));
                   });
    }

    void readKernels() {
        const bool hasMetrics = hasNvprofMetrics(m_file);
        std::unordered_map<std::uint32_t, EventId> launches;
        for (const std::string_view table : kKernelTables) {
            readEvents(table, workColumns("name", kLaunchColumns), [&](const ForeignRow& row) {
                const std::int64_t id = m_writer.count();
                m_events.addKernel(readGpuWork(row), nameOf(EventKind::Kernel, row.integer(6)),
                                   readFields<Launch>(row, 7));
                if (hasMetrics && m_writer.count() > id) {
                    launches[row.uint32(5)] = static_cast<EventId>(m_writer.count() - 1);
                }
            });
        }
        if (hasMetrics) {
            importNvprofMetrics(m_file, launches, m_writer);
        }
        readEvents("GRAPH_TRACE", workColumns("graphId"),
                   [&](const ForeignRow& row) { m_events.addGraph(readGpuWork(row), row.maybeInteger(6)); });
        if (m_file.table("KERNEL").approximateRows() > 0) {
            m_writer.report({Severity::Note, "serialised_kernels",
                             "nvprof ran these kernels one at a time, as it does to collect metrics. Their overlap and "
                             "the gaps between them are not those of a normal run."});
        }
    }

    void readTransfers() {
        for (const std::string_view table : {"MEMCPY", "MEMCPY2"}) {
            readEvents(table, workColumns("bytes", kMemcpyColumns), [&](const ForeignRow& row) {
                m_events.addMemcpy(readGpuWork(row), row.maybeInteger(6), readFields<Transfer>(row, 7));
            });
        }
        readEvents("MEMSET", workColumns("bytes", kMemsetColumns), [&](const ForeignRow& row) {
            m_events.addMemset(readGpuWork(row), row.maybeInteger(6), readFields<Transfer>(row, 7));
        });
    }

    void readUnifiedMemory() {
        constexpr std::int64_t kCpuFault = 3;
        constexpr std::int64_t kGpuFaults = 4;
        std::int64_t unread = 0;
        readEvents("UNIFIED_MEMORY_COUNTER", {"start", "end", "counterKind", "value", "srcId", "dstId"},
                   [&](const ForeignRow& row) {
                       // The kinds of migration are numbered like the directions of copies. A CPU fault's value is an
                       // address.
                       const std::int64_t kind = row.integer(2);
                       if (kind == kHostToDevice || kind == kDeviceToHost || kind == kDeviceToDevice) {
                           m_events.addMigration(row.span(), row.uint32(kind == kDeviceToHost ? 4 : 5), kind,
                                                 row.maybeInteger(3));
                       } else if (kind == kCpuFault) {
                           m_events.addPageFaults({row.integer(0), row.integer(0)}, {}, 1);
                       } else if (kind == kGpuFaults) {
                           m_events.addPageFaults(row.span(), row.uint32(4), row.maybeInteger(3));
                       } else {
                           ++unread;
                       }
                   });
        reportUnread(m_writer, unread, "record of thrashing, throttling or remote mapping",
                     "records of thrashing, throttling or remote mapping");
    }

    void readWaitsAndOverhead() {
        readEvents("SYNCHRONIZATION", workColumns("type", {"cudaEventId"}), [&](const ForeignRow& row) {
            m_events.addSync(readGpuWork(row), row.integer(6), row.maybeInteger(7));
        });
        readEvents("OVERHEAD", {"start", "end", "overheadKind", "objectKind", "objectId"}, [&](const ForeignRow& row) {
            m_events.addOverhead(row.span(), row.integer(2), NvprofObject::read(row, 3).thread);
        });
    }

    /// Sorted by marker id: 16 bytes a marker, where a hash map would need four times that.
    std::vector<std::pair<std::int64_t, std::uint32_t>> readMarkerColours() {
        constexpr std::int64_t kHasArgb = 2;
        std::vector<std::pair<std::int64_t, std::uint32_t>> colours;
        m_file.table("MARKER_DATA").forEach({"flags", "id", "color"}, [&](const ForeignRow& row) {
            if ((row.integer(0) & kHasArgb) != 0) {
                colours.emplace_back(row.integer(1), row.uint32(2));
            }
        });
        std::ranges::sort(colours);
        return colours;
    }

    void readMarkers() {
        constexpr std::int64_t kInstant = 1;
        constexpr std::int64_t kStart = 2;
        constexpr std::int64_t kEnd = 4;
        const auto colours = readMarkerColours();
        std::map<std::pair<MaybeInt, std::int64_t>, TrackId> tracks;
        RangeMatcher ranges(m_writer);
        readEvents(
            "MARKER", {"flags", "timestamp", "id", "objectKind", "objectId", "name", "domain"},
            [&](const ForeignRow& row) {
                const std::int64_t flags = row.integer(0);
                const std::int64_t timeNs = row.integer(1);
                const std::int64_t id = row.integer(2);
                const EventKind kind = (flags & kInstant) != 0 ? EventKind::Mark : EventKind::Range;
                if (timeNs <= 0) {
                    m_writer.addUntimed(kind);
                } else if ((flags & kEnd) != 0) {
                    ranges.end(static_cast<std::uint64_t>(id), {timeNs});
                } else if ((flags & (kInstant | kStart)) != 0) {
                    const auto [track, isNew] = tracks.try_emplace({NvprofObject::read(row, 3).thread, row.integer(6)});
                    if (isNew) {
                        track->second = m_events.threadTrack(track->first.first, m_file.text(track->first.second));
                    }
                    const auto colour = std::ranges::lower_bound(colours, std::pair(id, 0U));
                    const MaybeInt argb =
                        colour != colours.end() && colour->first == id ? MaybeInt(colour->second) : std::nullopt;
                    const Event event{kind, {timeNs, timeNs}, track->second, nameOf(kind, row.integer(5)), 0, {}, argb};
                    if (kind == EventKind::Mark) {
                        m_writer.add(event);
                    } else {
                        ranges.start(static_cast<std::uint64_t>(id), {event});
                    }
                }
            });
        ranges.finish(m_writer.lastEndNs().value_or(0));
    }

    void reportUnreadTables() {
        const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> kGroups{
            {"OpenACC", {"OPENACC_DATA", "OPENACC_LAUNCH", "OPENACC_OTHER"}}, {"OpenMP", {"OPENMP"}}};
        for (const auto& [noun, tables] : kGroups) {
            std::int64_t rows = 0;
            for (const std::string_view table : tables) {
                rows += m_file.table(table).approximateRows();
            }
            reportUnread(m_writer, rows, fmt::format("{} record", noun), fmt::format("{} records", noun));
        }
    }

    NvprofDatabase& m_file;
    SessionWriter& m_writer;
    CountedRows m_rows;
    CuptiEvents m_events;
    std::array<std::unordered_map<std::int64_t, NameId>, kEventKindCount> m_names;
};

} // namespace

void importNvprof(const std::filesystem::path& path, const std::string& displayName, SessionWriter& writer,
                  const Progress& progress, const std::string& fallbackCommand) {
    NvprofDatabase file(path, displayName);
    Process process = file.process();
    if (process.command.empty()) {
        process.command = fallbackCommand;
    }
    Importer(file, writer, progress, writer.addProcess(std::move(process))).run();
}

} // namespace wg
