#pragma once

#include "core/model/entities.h"

#include <cstdint>

// Colours depend only on kind and name, so they mean the same in every session. Kernels are cool and copies warm, a
// contrast that every common colour blindness keeps; neighbours within a family differ in lightness too.
namespace wg {

/// 0xAARRGGBB.
using Argb = std::uint32_t;

Argb colourOf(const Name& name);

/// Whether dark text reads better on it than white.
constexpr bool isLight(Argb colour) {
    return (colour >> 16U & 0xFFU) * 299 + (colour >> 8U & 0xFFU) * 587 + (colour & 0xFFU) * 114 > 128'000;
}

} // namespace wg
