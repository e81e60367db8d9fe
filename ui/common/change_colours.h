#pragma once

#include "ui/common/theme.h"

// Blue against orange, which every common colour blindness tells apart.
namespace wg::ui {

inline QColor betterColour() {
    return Theme::colours().accent;
}
inline QColor worseColour() {
    return Theme::colours().isDark ? QColor(0xFF9A52) : QColor(0xB84A00);
}

/// For a change in time. Noise is grey.
inline QColor colourOfChange(double deltaNs, bool isReal) {
    return !isReal ? Theme::colours().faintText : deltaNs > 0 ? worseColour() : betterColour();
}

} // namespace wg::ui
