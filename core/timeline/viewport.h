#pragma once

#include "core/model/event.h"

namespace wg {

/// Maps session time to device pixels. Panning moves by whole pixels and leaves the scale's anchor alone, so the
/// picture shifts exactly and never shimmers.
class Viewport {
public:
    static constexpr double kMinNsPerPx = 1.0 / 32;
    /// Kept free before the session's start and after its end.
    static constexpr double kMarginPx = 8;

    Viewport(std::int64_t wallNs, int widthPx);

    /// Keeps the same time in view.
    void resize(int widthPx);
    void show(TimeSpan span);
    /// A factor above 1 zooms in. The time at `aboutPx` stays there.
    void zoom(double factor, double aboutPx);
    /// A positive distance shows later time.
    void pan(double distancePx);
    void centreOn(std::int64_t ns);
    /// Lets the view leave the session, to keep up with one of another session.
    void setBounds(TimeSpan bounds) { m_bounds = bounds; }
    /// Shows what `leader` shows, `shiftNs` later.
    void follow(const Viewport& leader, std::int64_t shiftNs);

    [[nodiscard]] int widthPx() const { return m_widthPx; }
    [[nodiscard]] double nsPerPx() const { return m_nsPerPx; }
    /// The tile level whose buckets are between one and two pixels wide.
    [[nodiscard]] int level() const;
    /// Clamped to a pixel beyond either edge.
    [[nodiscard]] int columnOf(std::int64_t ns) const;
    /// Clamped to the session.
    [[nodiscard]] std::int64_t nsAt(double px) const;
    /// Covers all that is in view.
    [[nodiscard]] TimeSpan span() const { return {nsAt(0), nsAt(m_widthPx) + 1}; }

    bool operator==(const Viewport&) const = default;

private:
    [[nodiscard]] double pxFromAnchor(std::int64_t ns) const {
        return static_cast<double>(ns - m_anchorNs) / m_nsPerPx;
    }
    [[nodiscard]] double usablePx() const { return std::max(m_widthPx - 2 * kMarginPx, 1.0); }
    [[nodiscard]] std::int64_t boundedNsAt(double px) const;
    void place(std::int64_t ns, double atPx, double nsPerPx);

    std::int64_t m_wallNs;
    TimeSpan m_bounds;
    int m_widthPx;
    double m_nsPerPx = 1;
    /// Near the view, so that a double holds differences from it to the nanosecond.
    std::int64_t m_anchorNs = 0;
    /// A whole number: how far the left edge lies after the anchor.
    double m_scrollPx = 0;
};

} // namespace wg
