#pragma once

#include <cstdint>
#include <filesystem>

namespace wg::bench {

enum class Shape : std::uint8_t {
    /// A training loop: 200 kernels on 32 streams, launched from one thread inside nested ranges.
    Usual,
    ManyStreams,
    ManyNames,
    DeepRanges,
    RandomOrder,
    /// One more range, over the whole run.
    Spanning,
    /// Each step's range has a number of its own, as with PyTorch's `ProfilerStep`.
    NumberedSteps,
    /// One kernel after another, each from a graph's launch, with no range.
    BareLoop,
    /// A range around every launch, and a wait behind it.
    TightLoop,
};

/// Writes a made-up recording in nvprof's format, with all of its columns. The same arguments give the same file.
void writeSyntheticTrace(const std::filesystem::path& path, std::int64_t events, Shape shape);

/// The plain copy that an import is measured against: `CREATE TABLE AS SELECT *` of the tables that hold events.
void copyEventTables(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace wg::bench
