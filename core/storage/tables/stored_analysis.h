#pragma once

#include "core/storage/tables/sqlite.h"

#include <vector>

// A session keeps one encoded analysis. Both throw `Error`.
namespace wg {

struct AnalysisKey {
    std::int64_t version = 0;
    /// How many the session had.
    std::int64_t events = 0;
};

void storeAnalysis(const std::filesystem::path& session, AnalysisKey key, Bytes encoded);
/// Empty if the one that it has is of another key.
std::optional<std::vector<std::uint8_t>> loadAnalysis(const Database& database, AnalysisKey key);

} // namespace wg
