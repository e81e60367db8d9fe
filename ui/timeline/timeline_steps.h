#pragma once

#include <QWheelEvent>

#include <cmath>
#include <optional>

// How far keys and the wheel move a timeline.
namespace wg::ui {

inline constexpr double kZoomPerKey = 1.5;
inline constexpr double kViewsPerPan = 0.125;

/// With neither, the wheel scrolls the rows.
struct WheelStep {
    std::optional<double> zoomFactor;
    std::optional<double> panViews;
};

inline WheelStep stepOf(const QWheelEvent& event) {
    constexpr double kZoomPerNotch = 1.4;
    constexpr double kViewsPerNotch = 0.1;
    constexpr double kAnglePerNotch = 120;
    const QPointF notches = QPointF(event.angleDelta()) / kAnglePerNotch;
    const bool isSideways = std::abs(notches.x()) > std::abs(notches.y());
    if (event.modifiers().testFlag(Qt::ControlModifier)) {
        return {.zoomFactor = std::pow(kZoomPerNotch, notches.y())};
    }
    if (isSideways || event.modifiers().testFlag(Qt::ShiftModifier)) {
        return {.panViews = -(isSideways ? notches.x() : notches.y()) * kViewsPerNotch};
    }
    return {};
}

} // namespace wg::ui
