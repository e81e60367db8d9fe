#pragma once

#include "core/timeline/ruler.h"
#include "core/timeline/viewport.h"

#include <QPainter>

#include <functional>

namespace wg::ui {

/// `lineHeightPx` is in the viewport's pixels.
Ruler rulerFor(const Viewport& viewport, double lineHeightPx);

/// Paints all that lies above `plot`, and leaves the painter clipped.
void paintRuler(QPainter& painter, const Ruler& ruler, const QRect& plot, const QString& caption,
                const std::function<double(std::int64_t ns)>& xOf);

} // namespace wg::ui
