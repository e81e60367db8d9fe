#pragma once

#include "core/storage/index/index_top.h"
#include "ui/document/document.h"

#include <QRgb>

namespace wg::ui {

enum class ColourBy : std::uint8_t { Name, Stream, Process };

/// The colour of each bar in one frame.
class BarColours {
public:
    explicit BarColours(const Document& document);

    [[nodiscard]] ColourBy mode() const { return m_mode; }
    void setMode(ColourBy mode) { m_mode = mode; }

    [[nodiscard]] bool isDimmed(const Bar& bar) const {
        return m_document.hasHighlight() && !m_document.highlight().allows(bar.event, bar.name, bar.kind);
    }
    /// Dimming fades towards `background`.
    QRgb of(const Row& row, const Bar& bar, QRgb background);

private:
    QRgb undimmed(const Row& row, const Bar& bar);

    const Document& m_document;
    ColourBy m_mode = ColourBy::Name;
    /// By name id; 0 until it is needed.
    std::vector<QRgb> m_byName;
};

} // namespace wg::ui
