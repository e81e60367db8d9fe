#pragma once

#include "core/storage/tables/catalog.h"

namespace wg {

/// Whether any name is of this origin, or its own profiler made the trace.
inline bool usesCodeOf(const Catalog& catalog, Origin origin) {
    const auto isFrom = [&](const char* profiler) {
        return std::ranges::count(catalog.info.profilers(), profiler) > 0;
    };
    return (origin == Origin::PyTorch && isFrom("pytorch")) || (origin == Origin::TensorFlow && isFrom("xla")) ||
           std::ranges::any_of(catalog.names, [origin](const Name& name) { return name.meaning.origin == origin; });
}

} // namespace wg
