#include "core/timeline/viewport.h"

#include "core/storage/index/tile.h"

#include <cmath>

namespace wg {

Viewport::Viewport(std::int64_t wallNs, int widthPx)
    : m_wallNs(wallNs), m_bounds{0, wallNs}, m_widthPx(std::max(widthPx, 1)) {
    show({0, wallNs});
}

void Viewport::place(std::int64_t ns, double atPx, double nsPerPx) {
    m_nsPerPx = std::max(std::min(nsPerPx, static_cast<double>(m_bounds.durationNs()) / usablePx()), kMinNsPerPx);
    m_anchorNs = ns;
    m_scrollPx = -std::round(atPx);
    pan(0);
}

void Viewport::resize(int widthPx) {
    const double oldUsablePx = usablePx();
    const std::int64_t startNs = boundedNsAt(kMarginPx);
    m_widthPx = std::max(widthPx, 1);
    place(startNs, kMarginPx, m_nsPerPx * oldUsablePx / usablePx());
}

void Viewport::show(TimeSpan span) {
    place(span.startNs + span.durationNs() / 2, m_widthPx / 2.0, static_cast<double>(span.durationNs()) / usablePx());
}

void Viewport::zoom(double factor, double aboutPx) {
    const std::int64_t ns = boundedNsAt(std::round(aboutPx));
    place(ns, pxFromAnchor(ns) - m_scrollPx, m_nsPerPx / factor);
}

void Viewport::pan(double distancePx) {
    const double leastPx = std::floor(pxFromAnchor(m_bounds.startNs)) - kMarginPx;
    const double mostPx = std::floor(pxFromAnchor(m_bounds.endNs)) + kMarginPx - m_widthPx;
    m_scrollPx = std::clamp(m_scrollPx + std::round(distancePx), leastPx, std::max(leastPx, mostPx));
}

void Viewport::centreOn(std::int64_t ns) {
    constexpr double kFarPx = 1e9;
    if (std::abs(pxFromAnchor(ns)) > kFarPx) {
        place(ns, m_widthPx / 2.0, m_nsPerPx);
    } else {
        pan(pxFromAnchor(ns) - m_scrollPx - m_widthPx / 2.0);
    }
}

void Viewport::follow(const Viewport& leader, std::int64_t shiftNs) {
    m_nsPerPx = leader.m_nsPerPx;
    m_anchorNs = leader.m_anchorNs + shiftNs;
    m_scrollPx = leader.m_scrollPx;
}

int Viewport::level() const {
    return std::clamp(static_cast<int>(std::ceil(std::log2(m_nsPerPx))), 0, kTopLevel);
}

int Viewport::columnOf(std::int64_t ns) const {
    return static_cast<int>(std::clamp(std::floor(pxFromAnchor(ns)) - m_scrollPx, -1.0, m_widthPx + 1.0));
}

std::int64_t Viewport::boundedNsAt(double px) const {
    const double offsetNs =
        std::clamp(std::floor((px + m_scrollPx) * m_nsPerPx), static_cast<double>(m_bounds.startNs - m_anchorNs),
                   static_cast<double>(m_bounds.endNs - m_anchorNs));
    return std::clamp(m_anchorNs + static_cast<std::int64_t>(offsetNs), m_bounds.startNs, m_bounds.endNs);
}

std::int64_t Viewport::nsAt(double px) const {
    return std::clamp<std::int64_t>(boundedNsAt(px), 0, m_wallNs);
}

} // namespace wg
