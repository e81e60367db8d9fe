#include "tests/bench/synthetic_trace.h"

#include "core/storage/tables/sqlite.h"
#include <optional>

#include <fmt/format.h>

#include <random>
#include <utility>

namespace wg::bench {
namespace {

struct Table {
    std::string_view kind;
    /// Those that vary, then those that are constant here.
    std::string_view columns;
    std::string_view values;
};

constexpr auto kTables = std::to_array<Table>({
    {"RUNTIME", "cbid, start, end, correlationId, processId, threadId, returnValue", "?, ?, ?, ?, 4000, 4001, 0"},
    {"CONCURRENT_KERNEL",
     "start, end, streamId, correlationId, name, gridX, completed, gridId, cacheConfig, sharedMemoryConfig, "
     "registersPerThread, partitionedGlobalCacheRequested, partitionedGlobalCacheExecuted, deviceId, contextId, gridY, "
     "gridZ, blockX, blockY, blockZ, staticSharedMemory, dynamicSharedMemory, localMemoryPerThread, localMemoryTotal, "
     "queued, submitted, launchType, isSharedMemoryCarveoutRequested, sharedMemoryCarveoutRequested",
     "?, ?, ?, ?, ?, ?, ?2, ?4, x'00', 0, 32, 1, 1, 0, 1, 1, 1, 256, 1, 1, 8192, 0, 0, 0, 0, 0, 0, 0, 0"},
    {"MEMCPY",
     "start, end, streamId, correlationId, bytes, copyKind, srcKind, dstKind, flags, deviceId, contextId, "
     "runtimeCorrelationId",
     "?, ?, ?, ?, ?, ?, 2, 3, 1, 0, 1, 0"},
    {"SYNCHRONIZATION", "start, end, correlationId, type, contextId, streamId, cudaEventId", "?, ?, ?, 4, 1, -1, -1"},
    {"MARKER", "flags, timestamp, id, name, objectKind, objectId, domain",
     "?, ?, ?, ?, 2, x'a00f0000a10f000000000000', 0"},
});

constexpr std::int64_t kLaunchKernel = 211;
constexpr std::int64_t kGraphLaunch = 311;
constexpr std::int64_t kMemcpyAsync = 41;
constexpr std::int64_t kDeviceSynchronize = 165;
constexpr std::int64_t kLayers = 50;
constexpr std::int64_t kKernelsPerLayer = 8;
constexpr std::int64_t kRangeNames = 256;

std::string nameOf(const Table& table) {
    return fmt::format("CUPTI_ACTIVITY_KIND_{}", table.kind);
}

class Program {
public:
    Program(const Database& database, Shape shape)
        : m_shape(shape), m_kernelNames(shape == Shape::ManyNames ? 100'000 : 200),
          m_idleAtNs(shape == Shape::ManyStreams ? 5000 : 32) {
        database.execute("CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value TEXT);"
                         "CREATE TABLE CUPTI_ACTIVITY_KIND_CONTEXT(contextId, deviceId, nullStreamId);"
                         "INSERT INTO CUPTI_ACTIVITY_KIND_CONTEXT VALUES (1, 0, 7)");
        m_insertText.emplace(database.prepare("INSERT INTO StringTable VALUES (?, ?)"));
        for (std::int64_t id = 1; id <= kRangeNames + m_kernelNames; ++id) {
            m_insertText->run(id, id == 1             ? "step"
                                  : id <= kRangeNames ? fmt::format("layer {}", id - 2)
                                                      : fmt::format("_Z10simulated{}ILi{}EEvPf", id % 7, id));
        }
        for (const Table& table : kTables) {
            database.execute(
                fmt::format("CREATE TABLE {}(_id_ INTEGER PRIMARY KEY, {})", nameOf(table), table.columns));
            m_inserts.push_back(
                database.prepare(fmt::format("INSERT INTO {} VALUES (NULL, {})", nameOf(table), table.values)));
        }
    }

    void run(std::int64_t events) {
        within(m_shape == Shape::Spanning ? 1 : 0, kRangeNames, [&] {
            while (m_events < events) {
                turn();
            }
        });
    }

private:
    std::int64_t around(std::int64_t usualNs) {
        return static_cast<std::int64_t>(static_cast<double>(usualNs) * m_noise(m_random));
    }

    /// Runs `body` inside `depth` ranges, named from `name` on.
    template <typename Body>
    void within(int depth, std::int64_t name, const Body& body) {
        const std::int64_t firstId = std::exchange(m_ranges, m_ranges + depth);
        for (int level = 0; level < depth; ++level, ++m_events) {
            m_inserts[4].run(2, m_nowNs += 200, firstId + level, name + level);
        }
        body();
        for (int level = depth - 1; level >= 0; --level) {
            m_inserts[4].run(4, m_nowNs += 200, firstId + level, 0);
        }
    }

    TimeSpan call(std::int64_t function, std::int64_t untilNs = 0) {
        const std::int64_t startNs = m_nowNs + around(3000);
        m_nowNs = std::max(startNs, untilNs) + around(6000);
        m_inserts[0].run(function, startNs, m_nowNs, ++m_correlation);
        m_events += 2;
        return {startNs, m_nowNs};
    }

    TimeSpan enqueue(std::size_t stream, std::int64_t usualNs) {
        const std::int64_t startNs = std::max(m_nowNs + 2000, m_idleAtNs[stream] + 900);
        m_idleAtNs[stream] = startNs + around(usualNs);
        m_allIdleAtNs = std::max(m_allIdleAtNs, m_idleAtNs[stream]);
        return {startNs, m_idleAtNs[stream]};
    }

    void copy(std::int64_t direction, std::int64_t bytes) {
        call(kMemcpyAsync);
        const TimeSpan span = enqueue(0, bytes / 12 + 1200);
        m_inserts[2].run(span.startNs, span.endNs, 7, m_correlation, bytes, direction);
    }

    void layer() {
        const std::size_t stream = m_layers++ % m_idleAtNs.size();
        for (std::int64_t count = 0; count < kKernelsPerLayer; ++count) {
            call(kLaunchKernel);
            const std::int64_t kernel = m_kernels++ % m_kernelNames;
            const TimeSpan span = enqueue(stream, 1500 << (kernel * 7 % 6));
            m_inserts[1].run(span.startNs, span.endNs, stream + 7, m_correlation, kRangeNames + 1 + kernel,
                             16 << (kernel % 9));
        }
    }

    void launchAlone(std::int64_t function) {
        call(function);
        const TimeSpan span = enqueue(0, 4000);
        m_inserts[1].run(span.startNs, span.endNs, 7, m_correlation, kRangeNames + 1, 16);
    }

    void wait() {
        const TimeSpan span = call(kDeviceSynchronize, m_allIdleAtNs);
        m_inserts[3].run(span.startNs, span.endNs, m_correlation);
    }

    void turn() {
        if (m_shape == Shape::BareLoop) {
            launchAlone(kGraphLaunch);
        } else if (m_shape == Shape::TightLoop) {
            within(1, 1, [this] { launchAlone(kLaunchKernel); });
            wait();
        } else if (m_shape == Shape::NumberedSteps) {
            const std::int64_t name = kRangeNames + m_kernelNames + ++m_steps;
            m_insertText->run(name, fmt::format("step {}", m_steps));
            within(1, name, [this] { step(); });
        } else {
            within(m_shape == Shape::DeepRanges ? 198 : 1, 1, [this] { step(); });
        }
    }

    void step() {
        m_nowNs += around(500'000);
        copy(1, 4 << 20);
        for (std::int64_t number = 0; number < kLayers; ++number) {
            within(1, 2 + number, [this] { layer(); });
        }
        copy(2, 4096);
        wait();
    }

    Shape m_shape;
    std::int64_t m_kernelNames;
    std::vector<std::int64_t> m_idleAtNs;
    std::vector<Statement> m_inserts;
    std::optional<Statement> m_insertText;
    std::mt19937_64 m_random;
    std::lognormal_distribution<double> m_noise{0, 0.3};
    std::int64_t m_nowNs = 1'700'000'000'000'000'000;
    std::int64_t m_allIdleAtNs = 0;
    std::int64_t m_events = 0;
    std::int64_t m_correlation = 0;
    std::int64_t m_ranges = 1;
    std::int64_t m_kernels = 0;
    std::int64_t m_steps = 0;
    std::size_t m_layers = 0;
};

constexpr const char* kUnsafeAndQuick = "PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF; BEGIN";

} // namespace

void writeSyntheticTrace(const std::filesystem::path& path, std::int64_t events, Shape shape) {
    const Database database(path, Database::Mode::Write);
    database.execute(kUnsafeAndQuick);
    Program(database, shape).run(events);
    for (const Table& table :
         shape == Shape::RandomOrder ? std::span<const Table>(kTables) : std::span<const Table>()) {
        database.execute(fmt::format(
            "CREATE TABLE shuffled AS SELECT * FROM {0} ORDER BY _id_ * _id_ % 4294967291 * 48271 % 2147483647;"
            "DROP TABLE {0}; ALTER TABLE shuffled RENAME TO {0}",
            nameOf(table)));
    }
    database.execute("COMMIT");
}

void copyEventTables(const std::filesystem::path& from, const std::filesystem::path& to) {
    const Database database(to, Database::Mode::Write);
    database.prepare("ATTACH ? AS source").run(from.string());
    database.execute(kUnsafeAndQuick);
    for (const Table& table : kTables) {
        database.execute(fmt::format("CREATE TABLE {0} AS SELECT * FROM source.{0}", nameOf(table)));
    }
    database.execute("COMMIT");
}

} // namespace wg::bench
