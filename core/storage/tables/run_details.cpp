#include "core/storage/tables/run_details.h"

#include "core/base/text.h"
#include "core/storage/tables/schema.h"
#include "core/storage/tables/stored_secrets.h"

namespace wg {

void insertLaunchStacks(const Database& database, ProcessId process, std::span<const LaunchStack> launches) {
    Statement insert = database.prepare("INSERT OR IGNORE INTO wg_launch_stacks VALUES (?, ?, ?)");
    for (const LaunchStack& launch : launches) {
        insert.run(process, launch.correlation, launch.stack);
    }
}

void insertStack(const Database& database, ProcessId process, std::uint32_t stack,
                 std::span<const SourceFrame> frames) {
    Statement insert = database.prepare("INSERT OR IGNORE INTO wg_frames VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (int depth = 0; const SourceFrame& frame : frames) {
        insert.run(process, stack, depth++, validUtf8(frame.function), validUtf8(frame.file), frame.line,
                   validUtf8(frame.module));
    }
}

std::vector<SourceFrame> readCallStack(const Database& database, const Catalog& catalog, const Event& event) {
    std::vector<SourceFrame> frames;
    if (event.correlation == 0 || !hasMeasurementTables(database)) {
        return frames;
    }
    Statement row = database.prepare("SELECT function, file, line, module FROM wg_launch_stacks JOIN wg_frames "
                                     "USING (process, stack) WHERE process = ? AND correlation = ? ORDER BY depth");
    for (row.with(catalog.track(event.track).process, event.correlation); row.step();) {
        frames.push_back(
            {std::string(row.text(0)), std::string(row.text(1)), row.integer(2), std::string(row.text(3))});
    }
    return frames;
}

void insertConsoleLines(const Database& database, std::span<const ConsoleLine> lines) {
    Statement insert = database.prepare("INSERT INTO wg_console VALUES (NULL, ?, ?)");
    for (const ConsoleLine& line : lines) {
        insert.run(line.timeNs, line.text);
    }
}

std::vector<ConsoleLine> readConsoleLines(const Database& database, const Catalog& catalog) {
    std::vector<ConsoleLine> lines;
    if (hasMeasurementTables(database)) {
        const StoredSecrets secrets(database);
        for (auto row = database.prepare("SELECT clock_ns, text FROM wg_console ORDER BY id"); row.step();) {
            const std::int64_t clockNs = std::clamp(row.integer(0), -kMaxSessionNs, kMaxSessionNs);
            lines.push_back({std::clamp(clockNs - catalog.info.originNs, -kMaxSessionNs / 2, kMaxSessionNs / 2),
                             validUtf8(secrets.masked(row.text(1)))});
        }
    }
    return lines;
}

void copyCallStacks(const Database& from, const Database& to, ProcessId firstProcess) {
    if (!hasMeasurementTables(from)) {
        return;
    }
    const auto processOf = [&](const Statement& row) { return indexOf(firstProcess) + row.id<std::uint32_t>(0, ~0U); };
    Statement launch = to.prepare("INSERT OR IGNORE INTO wg_launch_stacks VALUES (?, ?, ?)");
    for (auto row = from.prepare("SELECT process, correlation, stack FROM wg_launch_stacks"); row.step();) {
        launch.run(processOf(row), row.integer(1), row.integer(2));
    }
    Statement frame = to.prepare("INSERT OR IGNORE INTO wg_frames VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (auto row = from.prepare("SELECT process, stack, depth, function, file, line, module FROM wg_frames");
         row.step();) {
        frame.run(processOf(row), row.integer(1), row.integer(2), row.text(3), row.text(4), row.integer(5),
                  row.text(6));
    }
}

} // namespace wg
