#include "ui/timeline/bar_labels.h"

#include "ui/common/fitted_label.h"
#include "ui/common/text.h"

#include <cmath>

namespace wg::ui {
namespace {

constexpr qsizetype kCachedGlyphs = 400'000;
constexpr qsizetype kFewestGlyphs = 4;
constexpr double kShareOfHead = 0.6;
/// Latin letters and signs; what follows needs real shaping.
constexpr char16_t kFirstCombiningMark = 0x300;

} // namespace

BarLabels::BarLabels(const Catalog& catalog, const QFont& font)
    : m_catalog(catalog), m_font(font), m_rawFont(QRawFont::fromFont(font)), m_ellipsis(shape("..")),
      m_shaped(kCachedGlyphs) {}

BarLabels::Shaped BarLabels::shape(const QString& text) const {
    Shaped shaped{text, m_rawFont.glyphIndexesForString(text), {0}};
    if (shaped.glyphs.contains(0) ||
        std::ranges::any_of(text, [](QChar c) { return c.unicode() >= kFirstCombiningMark; })) {
        shaped.glyphs.clear();
    }
    for (const QPointF advance : m_rawFont.advancesForGlyphIndexes(shaped.glyphs)) {
        shaped.offsetsPx.push_back(shaped.offsetsPx.back() + advance.x());
    }
    return shaped;
}

void BarLabels::append(Run& run, const Shaped& shaped, qsizetype from, qsizetype to, QPointF& pen) {
    for (auto glyph = static_cast<std::size_t>(from); glyph < static_cast<std::size_t>(to); ++glyph) {
        run.glyphs.push_back(shaped.glyphs[static_cast<qsizetype>(glyph)]);
        run.positions.push_back(pen);
        pen.rx() += shaped.offsetsPx[glyph + 1] - shaped.offsetsPx[glyph];
    }
}

void BarLabels::add(NameId name, const QRectF& box, QRgb colour) {
    if (!m_shaped.contains(indexOf(name))) {
        auto* made = new std::vector<Shaped>;
        qsizetype glyphs = 1;
        for (const std::string& form : labelForms(oneLine(m_catalog.name(name).brief).toStdString())) {
            glyphs += made->emplace_back(shape(qs(form))).text.size();
        }
        m_shaped.insert(indexOf(name), made, glyphs);
    }
    const std::vector<Shaped>& forms = *m_shaped.object(indexOf(name));
    const Shaped& shaped = *std::find_if(forms.begin(), forms.end() - 1,
                                         [&](const Shaped& form) { return form.offsetsPx.back() <= box.width(); });
    Run& run = m_runs[colour];
    if (shaped.glyphs.isEmpty()) {
        run.otherTexts.emplace_back(box, shaped.text);
        return;
    }
    const std::vector<double>& offsetsPx = shaped.offsetsPx;
    const qsizetype count = shaped.glyphs.size();
    QPointF pen(std::round(box.left() + std::max(box.width() - offsetsPx.back(), 0.0) / 2),
                std::round(box.center().y() + (m_rawFont.ascent() - m_rawFont.descent()) / 2));
    if (offsetsPx.back() <= box.width()) {
        append(run, shaped, 0, count, pen);
        return;
    }
    const double roomPx = std::max(box.width() - m_ellipsis.offsetsPx.back(), 0.0);
    const auto headEnd = std::ranges::upper_bound(offsetsPx, roomPx * kShareOfHead) - 1;
    const auto tailStart = std::ranges::lower_bound(offsetsPx, offsetsPx.back() - (roomPx - *headEnd));
    if (headEnd - offsetsPx.begin() >= kFewestGlyphs) {
        append(run, shaped, 0, headEnd - offsetsPx.begin(), pen);
        append(run, m_ellipsis, 0, m_ellipsis.glyphs.size(), pen);
        append(run, shaped, tailStart - offsetsPx.begin(), count, pen);
    }
}

void BarLabels::flush(QPainter& painter) {
    painter.setFont(m_font);
    for (const auto& [colour, run] : std::exchange(m_runs, {})) {
        QGlyphRun glyphs;
        glyphs.setRawFont(m_rawFont);
        glyphs.setGlyphIndexes(run.glyphs);
        glyphs.setPositions(run.positions);
        painter.setPen(colour);
        painter.drawGlyphRun({}, glyphs);
        for (const auto& [box, text] : run.otherTexts) {
            painter.drawText(box, Qt::AlignCenter,
                             fittedLabel(painter.fontMetrics(), text, static_cast<int>(box.width())));
        }
    }
}

} // namespace wg::ui
