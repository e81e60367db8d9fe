#include "ui/timeline/bar_colours.h"

#include "ui/common/event_colours.h"

namespace wg::ui {
namespace {

constexpr QRgb kOpaque = 0xFF000000;

/// `eighths` of `over` on top of `under`.
QRgb mix(QRgb under, QRgb over, QRgb eighths) {
    constexpr QRgb kTopFiveBits = 0xF8F8F8;
    return kOpaque | (((under & kTopFiveBits) >> 3U) * (8 - eighths) + ((over & kTopFiveBits) >> 3U) * eighths);
}

} // namespace

BarColours::BarColours(const Document& document) : m_document(document), m_byName(document.catalog().names.size()) {}

QRgb BarColours::undimmed(const Row& row, const Bar& bar) {
    const Catalog& catalog = m_document.catalog();
    if (m_mode == ColourBy::Process) {
        return colourOfNumber(static_cast<std::int64_t>(catalog.track(row.track).process));
    }
    if (m_mode == ColourBy::Stream && isGpuWork(bar.kind) && bar.tag < catalog.tracks.size()) {
        return colourOfNumber(catalog.tracks[bar.tag].stream.value_or(0));
    }
    if (isAnnotation(bar.kind) && bar.tag != 0) {
        // Programs choose pure red or white, which would drown the GPU's work or vanish.
        return mix(0xA8AEB8, bar.tag, 5);
    }
    QRgb& colour = m_byName[indexOf(bar.name)];
    if (colour == 0) {
        colour = colourOf(catalog.name(bar.name));
    }
    return colour;
}

QRgb BarColours::of(const Row& row, const Bar& bar, QRgb background) {
    if (row.kind == RowKind::DeviceBusy) {
        return mix(background, kBusyColour, m_document.hasHighlight() ? 2 : 5);
    }
    return isDimmed(bar) ? mix(background, mix(0x8C939E, undimmed(row, bar), 2), 2) : undimmed(row, bar);
}

} // namespace wg::ui
