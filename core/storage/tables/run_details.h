#pragma once

#include "core/model/source_frame.h"
#include "core/storage/tables/catalog.h"

// What a recording holds beside its events: where launches came from, and what the program printed.
namespace wg {

struct LaunchStack {
    std::uint32_t correlation = 0;
    /// Numbered within the process.
    std::uint32_t stack = 0;
};

void insertLaunchStacks(const Database& database, ProcessId process, std::span<const LaunchStack> launches);
void insertStack(const Database& database, ProcessId process, std::uint32_t stack, std::span<const SourceFrame> frames);
/// Of a launch call or its GPU work, innermost first. Empty if none was recorded.
std::vector<SourceFrame> readCallStack(const Database& database, const Catalog& catalog, const Event& event);

struct ConsoleLine {
    std::int64_t timeNs = 0;
    std::string text;
};

/// These are on the source's clock.
void insertConsoleLines(const Database& database, std::span<const ConsoleLine> lines);
/// These are in session time, and may lie before the first event or after the last.
std::vector<ConsoleLine> readConsoleLines(const Database& database, const Catalog& catalog);

/// Copies all call stacks into a session in which the first of their processes is `firstProcess`.
void copyCallStacks(const Database& from, const Database& to, ProcessId firstProcess);

} // namespace wg
