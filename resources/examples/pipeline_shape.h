#pragma once

#include <cstddef>

/// The sizes of the example's work. The GPU checks and the simulated demo count on the same numbers.
namespace pipeline {

inline constexpr int kBatches = 12;
/// A batch is a square of floats.
inline constexpr int kSide = 2048;
inline constexpr std::size_t kBatchFloats = std::size_t{kSide} * kSide;
inline constexpr std::size_t kBatchBytes = kBatchFloats * sizeof(float);
/// The naive mode scales a batch in this many launches.
inline constexpr int kSlices = 64;
inline constexpr int kBlockThreads = 256;
inline constexpr int kTileSide = 32;
inline constexpr int kSmoothingSteps = 512;

} // namespace pipeline
