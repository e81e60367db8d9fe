#include "tests/support/sample_sessions.h"

#include "core/storage/session_writer.h"

#include <random>

namespace wg::test {

std::vector<StoredEvent> SampleSession::inTimeOrder() const {
    std::vector<StoredEvent> sorted = events;
    std::ranges::sort(sorted, {}, [](const StoredEvent& event) {
        return std::tuple(event.span.startNs, -event.span.endNs, event.id);
    });
    return sorted;
}

SampleSession randomSession(std::uint32_t seed, std::size_t events) {
    std::mt19937_64 random(seed);
    const auto below = [&](std::int64_t limit) {
        return static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(limit));
    };
    const std::int64_t runBits = 6 + below(36);
    const std::int64_t originNs = below(std::int64_t{1} << 60);

    TempFolder home = TempFolder::inSystemTemp();
    const std::filesystem::path path = home.path() / "random.wgdb";
    SampleSession sample;
    {
        SessionWriter writer(path, {home.path(),
                                    {},
                                    false,
                                    {.sortRunEntries = 50,
                                     .maxBarsOfUnstoredTile = 5,
                                     .pageEvents = 1 + below(3),
                                     .leastEventsPerTotal = 1 + below(2)}});
        const std::array processes{writer.addProcess({"a", 7, "one"}), writer.addProcess({"b", 7, "two"})};
        for (std::size_t id = 0; id < events; ++id) {
            StoredEvent& event = sample.events.emplace_back();
            event.id = static_cast<EventId>(id);
            event.kind = static_cast<EventKind>(below(3) == 0 ? 0 : below(kEventKindCount));
            const std::int64_t startNs = id > 0 && below(4) == 0 ? sample.events[random() % id].span.endNs
                                                                 : originNs + below(std::int64_t{1} << runBits);
            const std::int64_t durationBits = below(below(8) == 0 ? runBits : runBits - 5);
            event.span = {startNs, startNs + (isInstant(event.kind) ? 0 : below(std::int64_t{1} << durationBits))};
            const ProcessId process = processes.at(below(5) == 0 ? 1 : 0);
            event.track = writer.track(isGpuWork(event.kind) || event.kind == EventKind::Sync
                                           ? Track{process, {}, {}, below(2), 1, below(2)}
                                       : event.kind == EventKind::Migration || event.kind == EventKind::PageFault
                                           ? Track{process, {}, {}, below(2)}
                                           : Track{process, below(2)});
            event.name = writer.name(event.kind, fmt::format("{}{}", keyOf(event.kind), below(1 + below(4))));
            event.correlation =
                isGpuWork(event.kind) || isApiCall(event.kind) ? static_cast<std::uint32_t>(below(40)) : 0;
            event.value = hasAmount(event.kind) ? MaybeInt(below(5000))
                          : event.kind == EventKind::Counter
                              ? MaybeInt(std::bit_cast<std::int64_t>(static_cast<double>(below(99) - 9) / 4))
                              : std::nullopt;
            writer.add(event);
            // Twice now and then, with nothing new in between.
            while (below(30) == 0) {
                writer.releaseMemory();
            }
        }
        writer.finish(ignoreProgress);
    }
    const std::int64_t firstNs = events == 0 ? 0 : sample.inTimeOrder().front().span.startNs;
    for (StoredEvent& event : sample.events) {
        event.span = {event.span.startNs - firstNs, event.span.endNs - firstNs};
    }
    sample.session = loadSession(path, path, std::move(home));
    return sample;
}

void writeNvprofFile(const std::filesystem::path& path, const std::string& sql) {
    const Database database(path, Database::Mode::Write);
    database.execute(R"(
BEGIN;
CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL(start, end, deviceId, contextId, streamId, correlationId, name,
    gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, contextId, streamId, correlationId, bytes, copyKind,
    srcKind, dstKind);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, cbid, processId, threadId, correlationId, returnValue);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(flags, timestamp, id, objectKind, objectId, name, domain);
INSERT INTO StringTable VALUES (1, '_Z5saxpyifPfS_'), (2, 'step');
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
    (101000, 109000, 31, 42, 5, 1, 0), (110000, 111000, 211, 42, 5, 2, 0), (112000, 113000, 211, 42, 5, 3, 0);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (104000, 108000, 0, 1, 7, 1, 4096, 1, 1, 3);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES
    (115000, 135000, 0, 1, 7, 2, 1, 64, 1, 1, 256, 1, 1, 10), (140000, 180000, 0, 1, 7, 3, 1, 128, 1, 1, 256, 1, 1, 10);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES
    (2, 100000, 1, 2, x'2a0000000500000000000000', 2, 0), (4, 200000, 1, 2, x'2a0000000500000000000000', 0, 0);
)" + sql + "; COMMIT");
}

} // namespace wg::test
