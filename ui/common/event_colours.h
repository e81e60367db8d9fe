#pragma once

#include "core/model/entities.h"

#include <QRgb>

// Colours depend only on kind and name, so they mean the same in every session. Kernels are cool and copies warm, a
// contrast that every common colour blindness keeps; neighbours within a family differ in lightness too.
namespace wg::ui {

QRgb colourOf(const Name& name);
/// For telling streams or processes apart.
QRgb colourOfNumber(std::int64_t number);
inline constexpr QRgb kBusyColour = 0xFF4F93D9;

/// Whether dark text reads better on it than white.
inline bool isLight(QRgb colour) {
    return qRed(colour) * 299 + qGreen(colour) * 587 + qBlue(colour) * 114 > 128'000;
}

} // namespace wg::ui
