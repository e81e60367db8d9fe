#pragma once

#include "core/run/counters/collection.h"
#include "core/storage/tables/catalog.h"
#include "core/storage/tables/sqlite.h"

namespace wg {

/// What a second run is to measure, found from the timeline of the first.
struct KernelChoice {
    std::map<std::string, NameId> bySymbol;
    /// In each process.
    std::int64_t launchSkip = 0;
    /// In all of them. If it is 0, a diagnostic says why.
    std::int64_t launches = 0;
    std::vector<Diagnostic> diagnostics;
};

KernelChoice chooseKernels(const Database& database, const Catalog& catalog, const MetricRequest& request);

} // namespace wg
