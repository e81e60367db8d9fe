#pragma once

#include <cstdint>
#include <functional>

namespace wg {

enum class Stage : std::uint8_t { Unpacking, Reading, Indexing, Copying, Analysing, Connecting };

/// Called often during long work, with the stage's finished share from 0 to 1. It cancels by throwing `Cancelled`.
using Progress = std::function<void(Stage, double)>;

inline void ignoreProgress(Stage /*stage*/, double /*share*/) {}

inline double shareOf(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0.0;
}

} // namespace wg
