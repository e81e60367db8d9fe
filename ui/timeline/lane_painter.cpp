#include "ui/timeline/lane_painter.h"

#include "ui/common/event_colours.h"
#include "ui/common/theme.h"

namespace wg::ui {
namespace {

/// The least height of a column that is not empty, as a share of the lane's.
constexpr float kFloorShare = 0.17F;
/// From this width on, a bar gives up its last pixel so that neighbours stay apart.
constexpr int kSeparatedFromPx = 4;
constexpr double kLabelledFromPx = 34;
constexpr double kLabelPaddingPx = 3;
constexpr QRgb kDarkText = 0xFF10141A;
constexpr QRgb kLightText = 0xFFFFFFFF;

float levelOf(const Row& counter, const Bar& sample) {
    const double level = (sample.reading() - counter.lowest) / (counter.highest - counter.lowest);
    return level > 0 ? static_cast<float>(std::min(level, 1.0)) : 0;
}

/// Written so that the compiler turns it into vector code.
void paintLine(QRgb* __restrict line, const QRgb* __restrict colours, const int* __restrict tops, int y,
               std::size_t width) {
    for (std::size_t x = 0; x < width; ++x) {
        const QRgb mask = y >= tops[x] ? ~0U : 0U;
        line[x] = (colours[x] & mask) | (line[x] & ~mask);
    }
}

} // namespace

LanePainter::LanePainter(TimelineScene& scene) : m_scene(scene), m_labels(scene.document().catalog(), scene.font()) {}

void LanePainter::paint(QImage& image, LaneId lane, const QRect& box, const QRect& clip, QRgb background) {
    const Row& row = m_scene.document().session().index.row(lane.row);
    m_scene.tiles().rasterise(lane, m_scene.viewport(), m_raster);
    const std::span<const PixelColumn> columns = m_raster.columns();
    m_colours.resize(columns.size());
    m_tops.assign(columns.size(), box.height());

    const auto heightPx = static_cast<float>(box.height());
    const bool areBarsEvents = row.kind != RowKind::DeviceBusy && row.kind != RowKind::Counter;
    const bool areBarsInstants = areBarsEvents && isInstant(m_scene.document().catalog().name(row.name).kind);
    const float floorPx = areBarsInstants ? heightPx : std::max(heightPx * kFloorShare, 1.0F);
    const Bar* lastBar = nullptr;
    QRgb colour = 0;
    for (std::size_t x = 0; x < columns.size(); ++x) {
        if (const PixelColumn& column = columns[x]; column.bar != nullptr) {
            colour = std::exchange(lastBar, column.bar) == column.bar
                         ? colour
                         : m_scene.colours().of(row, *column.bar, background);
            m_colours[x] = colour;
            m_tops[x] = qRound((heightPx - floorPx) *
                               (1 - (row.kind == RowKind::Counter ? levelOf(row, *column.bar) : column.fill)));
        }
    }
    if (lastBar == nullptr) {
        return;
    }
    for (const WideBar& wide : m_raster.wideBars()) {
        const auto last = static_cast<std::size_t>(wide.rightPx - 1);
        if (areBarsEvents && wide.rightPx - wide.leftPx >= kSeparatedFromPx && last + 1 < columns.size() &&
            columns[last + 1].bar != nullptr && columns[last].starts == 0) {
            m_tops[last] = box.height();
        }
    }
    const QRect area = box & clip;
    for (int y = area.top(); y <= area.bottom(); ++y) {
        paintLine(reinterpret_cast<QRgb*>(image.scanLine(y)) + box.left(), m_colours.data(), m_tops.data(),
                  y - box.top(), std::min(columns.size(), static_cast<std::size_t>(area.width())));
    }
    if (areBarsEvents) {
        addLabels(row, box, background);
    }
}

void LanePainter::addLabels(const Row& row, const QRect& box, QRgb background) {
    const double ratio = m_scene.pixelRatio();
    if (box.height() / ratio < m_scene.lineHeightPx() - 5) {
        return;
    }
    for (const WideBar& wide : m_raster.wideBars()) {
        const QRectF bar((box.left() + wide.leftPx) / ratio, box.top() / ratio, (wide.rightPx - wide.leftPx) / ratio,
                         box.height() / ratio);
        if (bar.width() >= kLabelledFromPx) {
            const QRgb text = m_scene.colours().isDimmed(*wide.bar) ? Theme::colours().faintText.rgb()
                              : isLight(m_scene.colours().of(row, *wide.bar, background)) ? kDarkText
                                                                                          : kLightText;
            m_labels.add(wide.bar->name, bar.adjusted(kLabelPaddingPx, 0, -kLabelPaddingPx, 0), text);
        }
    }
}

} // namespace wg::ui
