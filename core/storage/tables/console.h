#pragma once

#include "core/storage/tables/catalog.h"

// What the program printed.
namespace wg {

struct ConsoleLine {
    std::int64_t timeNs = 0;
    std::string text;
};

/// These are on the source's clock.
void insertConsoleLines(const Database& database, std::span<const ConsoleLine> lines);
/// These are in session time, and may lie before the first event or after the last.
std::vector<ConsoleLine> readConsoleLines(const Database& database, const Catalog& catalog);

} // namespace wg
