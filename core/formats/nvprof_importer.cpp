#include "core/formats/nvprof_importer.h"

#include "core/formats/cupti_events.h"
#include "core/formats/nvprof_clock.h"
#include "core/formats/range_matcher.h"
#include "core/model/cuda_terms.h"
#include "core/model/text.h"
#include "core/store/schema.h"

namespace wg {
namespace {

constexpr auto kKernelTables = std::to_array<std::string_view>({"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"});
constexpr auto kOtherEventTables = std::to_array<std::string_view>(
    {"MEMCPY", "MEMCPY2", "MEMSET", "RUNTIME", "DRIVER", "SYNCHRONIZATION", "OVERHEAD", "MARKER"});
constexpr std::int64_t kRowsBetweenReports = 16384;
/// The year 2000. Older-looking times count from some other origin.
constexpr std::int64_t kEarliestEpochNs = 946'684'800'000'000'000;

/// In the order of `Fields<T>`.
const std::vector<std::string_view> kLaunchColumns{"gridX",
                                                   "gridY",
                                                   "gridZ",
                                                   "blockX",
                                                   "blockY",
                                                   "blockZ",
                                                   "registersPerThread",
                                                   "staticSharedMemory",
                                                   "dynamicSharedMemory",
                                                   "localMemoryPerThread",
                                                   "clusterX",
                                                   "clusterY",
                                                   "clusterZ",
                                                   "graphId",
                                                   "graphNodeId"};
const std::vector<std::string_view> kMemcpyColumns{"copyKind",    "srcKind", "dstKind",    "srcDeviceId",
                                                   "dstDeviceId", "graphId", "graphNodeId"};
const std::vector<std::string_view> kMemsetColumns{"", "", "memoryKind", "", "", "graphId", "graphNodeId"};
const std::vector<std::string_view> kDeviceColumns{"computeCapabilityMajor",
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

std::vector<std::string_view> joined(std::vector<std::string_view> first, const std::vector<std::string_view>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// `readWork` reads the first six; `own` is column 6.
std::vector<std::string_view> workColumns(std::string_view own, const std::vector<std::string_view>& rest) {
    return joined({"start", "end", "deviceId", "contextId", "streamId", "correlationId", own}, rest);
}

TimeSpan readSpan(const ForeignRow& row) {
    return {row.integer(0), row.integer(1)};
}

/// 32-bit ids are stored signed.
std::uint32_t readUint32(const ForeignRow& row, int column) {
    return static_cast<std::uint32_t>(row.integer(column));
}

GpuWork readWork(const ForeignRow& row) {
    return {readSpan(row), readUint32(row, 2), readUint32(row, 3), readUint32(row, 4), readUint32(row, 5)};
}

class Importer {
public:
    Importer(NvprofDatabase& file, SessionWriter& writer, const Progress& progress, ProcessId process)
        : m_file(file), m_writer(writer), m_progress(progress), m_events(writer, process) {}

    void run() {
        for (const std::string_view kind : joined({kKernelTables.begin(), kKernelTables.end()},
                                                  {kOtherEventTables.begin(), kOtherEventTables.end()})) {
            m_allRows += m_file.table(kind).approximateRows();
        }
        // A range is two rows.
        m_writer.checkRoomFor(m_allRows - m_file.table("MARKER").approximateRows() / 2,
                              ForeignTable(m_file.database(), "StringTable").approximateRows());
        m_progress(Stage::Reading, 0);
        alignClocks();
        readDevices();
        readNames();
        readCalls("RUNTIME", EventKind::RuntimeCall);
        readCalls("DRIVER", EventKind::DriverCall);
        readKernels();
        readTransfers();
        readWaitsAndOverhead();
        m_events.finish();
        readMarkers();
        reportUnread();
        if (m_writer.lastEndNs() > kEarliestEpochNs) {
            m_writer.info().clockToEpochNs = 0;
        }
    }

private:
    template <typename Visit>
    void readEvents(std::string_view table, const std::vector<std::string_view>& columns, Visit visit) {
        m_file.table(table).forEach(columns, [&](const ForeignRow& row) {
            if (++m_doneRows % kRowsBetweenReports == 0) {
                m_progress(Stage::Reading, std::min(shareOf(m_doneRows, m_allRows), 1.0));
            }
            visit(row);
        });
    }

    NameId nameOf(EventKind kind, std::int64_t textId) {
        const auto [found, isNew] = m_names[indexOf(kind)].try_emplace(textId);
        if (isNew) {
            const std::string text = isApiCall(kind) ? apiName(kind, textId) : m_file.text(textId);
            found->second = m_writer.name(kind, text.empty() ? "(unnamed)" : text);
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
            m_events.addContext(readUint32(row, 0), readUint32(row, 1), row.maybeInteger(2));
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
                       m_events.addCall(kind, readSpan(row), nameOf(kind, row.integer(2)), readUint32(row, 3),
                                        readUint32(row, 4), row.maybeInteger(5));
                   });
    }

    void readKernels() {
        for (const std::string_view table : kKernelTables) {
            readEvents(table, workColumns("name", kLaunchColumns), [&](const ForeignRow& row) {
                m_events.addKernel(readWork(row), nameOf(EventKind::Kernel, row.integer(6)),
                                   readFields<Launch>(row, 7));
            });
        }
        if (m_file.table("KERNEL").approximateRows() > 0) {
            m_writer.report({Severity::Note, "serialised_kernels",
                             "nvprof ran these kernels one at a time, as it does to collect metrics. Their overlap and "
                             "the gaps between them are not those of a normal run."});
        }
    }

    void readTransfers() {
        for (const std::string_view table : {"MEMCPY", "MEMCPY2"}) {
            readEvents(table, workColumns("bytes", kMemcpyColumns), [&](const ForeignRow& row) {
                m_events.addMemcpy(readWork(row), row.maybeInteger(6), readFields<Transfer>(row, 7));
            });
        }
        readEvents("MEMSET", workColumns("bytes", kMemsetColumns), [&](const ForeignRow& row) {
            m_events.addMemset(readWork(row), row.maybeInteger(6), readFields<Transfer>(row, 7));
        });
    }

    void readWaitsAndOverhead() {
        readEvents("SYNCHRONIZATION", workColumns("type", {"cudaEventId"}), [&](const ForeignRow& row) {
            m_events.addSync(readWork(row), row.integer(6), row.maybeInteger(7));
        });
        readEvents("OVERHEAD", {"start", "end", "overheadKind", "objectKind", "objectId"}, [&](const ForeignRow& row) {
            m_events.addOverhead(readSpan(row), row.integer(2), NvprofObject::read(row, 3).thread);
        });
    }

    /// Sorted by marker id: 16 bytes a marker, where a hash map would need four times that.
    std::vector<std::pair<std::int64_t, std::uint32_t>> readMarkerColours() {
        constexpr std::int64_t kHasArgb = 2;
        std::vector<std::pair<std::int64_t, std::uint32_t>> colours;
        m_file.table("MARKER_DATA").forEach({"flags", "id", "color"}, [&](const ForeignRow& row) {
            if ((row.integer(0) & kHasArgb) != 0) {
                colours.emplace_back(row.integer(1), readUint32(row, 2));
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
                    ranges.end(static_cast<std::uint64_t>(id), timeNs);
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
                        ranges.start(static_cast<std::uint64_t>(id), event);
                    }
                }
            });
        ranges.finish(m_writer.lastEndNs().value_or(0));
    }

    void reportUnread() {
        const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> kGroups{
            {"unified-memory", {"UNIFIED_MEMORY_COUNTER"}},
            {"metric", {"METRIC", "EVENT"}},
            {"whole-graph", {"GRAPH_TRACE"}},
            {"OpenACC", {"OPENACC_DATA", "OPENACC_LAUNCH", "OPENACC_OTHER"}},
            {"OpenMP", {"OPENMP"}}};
        for (const auto& [noun, tables] : kGroups) {
            std::int64_t rows = 0;
            for (const std::string_view table : tables) {
                rows += m_file.table(table).approximateRows();
            }
            if (rows > 0) {
                m_writer.report({Severity::Note, "records_not_read",
                                 fmt::format("The file also holds {}, which this version does not show.",
                                             counted(rows, fmt::format("{} record", noun))),
                                 rows});
            }
        }
    }

    NvprofDatabase& m_file;
    SessionWriter& m_writer;
    const Progress& m_progress;
    CuptiEvents m_events;
    std::array<std::unordered_map<std::int64_t, NameId>, kEventKindCount> m_names;
    std::int64_t m_allRows = 0;
    std::int64_t m_doneRows = 0;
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
