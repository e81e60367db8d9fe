#pragma once

#include "core/timeline/name_colours.h"

#include <QRgb>

namespace wg::ui {

/// For telling streams or processes apart.
QRgb colourOfNumber(std::int64_t number);

inline constexpr QRgb kBusyColour = 0xFF4F93D9;

} // namespace wg::ui
