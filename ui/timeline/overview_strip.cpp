#include "ui/timeline/overview_strip.h"

#include "ui/common/event_colours.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QPainter>
#include <QWheelEvent>

namespace wg::ui {
namespace {

constexpr double kGrabSlackPx = 4;
constexpr int kPaddingPx = 4;

} // namespace

OverviewStrip::OverviewStrip(TimelineScene& scene)
    : m_scene(scene), m_tiles(scene.document()), m_matches(scene.document()) {
    setAccessibleName(tr("Overview"));
    setFixedHeight(scene.lineHeightPx() * 7 / 4);
    setFont(scene.font());
    for (std::uint32_t id = 0; const Row& row : scene.document().session().index.rows) {
        if (row.kind == RowKind::DeviceBusy) {
            m_busyRows.push_back(static_cast<RowId>(id));
        }
        ++id;
    }
    connect(&scene, &TimelineScene::changed, this, qOverload<>(&QWidget::update));
    connect(&scene.document(), &Document::rangeChanged, this, qOverload<>(&QWidget::update));
    connect(&m_matches, &MatchMarks::changed, this, qOverload<>(&QWidget::update));
    connect(&m_tiles, &TileCache::arrived, this, [this] {
        m_load = {};
        update();
    });
}

Viewport OverviewStrip::wholeSession() const {
    return {m_scene.document().session().index.wallNs, m_scene.viewport().widthPx()};
}

std::int64_t OverviewStrip::nsAt(double x) const {
    return wholeSession().nsAt((x - m_scene.plot().left()) * m_scene.pixelRatio());
}

QRectF OverviewStrip::boxOf(TimeSpan span) const {
    const Viewport whole = wholeSession();
    const double left = whole.columnOf(span.startNs) / m_scene.pixelRatio();
    const double right = whole.columnOf(span.endNs) / m_scene.pixelRatio();
    return {m_scene.plot().left() + left, 1, std::max(right - left, 2.0), height() - 3.0};
}

void OverviewStrip::drawLoad() {
    const Viewport whole = wholeSession();
    std::vector<float> load(static_cast<std::size_t>(whole.widthPx()));
    LaneRaster raster;
    for (const RowId row : m_busyRows) {
        m_tiles.rasterise({row, 0}, whole, raster);
        for (std::size_t x = 0; const PixelColumn& column : raster.columns()) {
            load[x++] +=
                column.bar == nullptr ? 0 : std::max(column.fill, 1e-6F) / static_cast<float>(m_busyRows.size());
        }
    }
    m_tiles.fetchMissing();

    m_load = QImage(whole.widthPx(), qRound((height() - 2 * kPaddingPx) * m_scene.pixelRatio()),
                    QImage::Format_ARGB32_Premultiplied);
    m_load.fill(Qt::transparent);
    QPainter painter(&m_load);
    // Left blank, they would read as an idle GPU.
    for (const UntracedSpan& untraced : m_scene.document().session().untraced) {
        const QPointF topLeft(whole.columnOf(untraced.span.startNs), 0);
        const QPointF bottomRight(whole.columnOf(untraced.span.endNs), m_load.height());
        painter.fillRect(QRectF(topLeft, bottomRight), QBrush(Qt::gray, Qt::BDiagPattern));
    }
    for (int x = 0; const float share : load) {
        const int heightPx = qCeil(share * static_cast<float>(m_load.height()));
        painter.fillRect(x++, m_load.height() - heightPx, 1, heightPx, kBusyColour);
    }
    m_load.setDevicePixelRatio(m_scene.pixelRatio());
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
    if (m_load.width() != m_scene.viewport().widthPx()) {
        drawLoad();
    }
    const ThemeColours& theme = Theme::colours();
    const int leftPx = m_scene.plot().left();
    QPainter painter(this);
    painter.fillRect(rect(), theme.base);
    painter.drawImage(leftPx, kPaddingPx, m_load);

    const bool isChoosing = m_press && !m_press->grabOffsetPx && std::abs(m_press->lastX - m_press->x) > kGrabSlackPx;
    const QRectF window = boxOf(
        isChoosing ? TimeSpan{nsAt(std::min(m_press->x, m_press->lastX)), nsAt(std::max(m_press->x, m_press->lastX))}
                   : m_scene.viewport().span());
    QColor veil = theme.window;
    veil.setAlpha(165);
    painter.fillRect(QRectF(leftPx, 0, window.left() - leftPx, height()), veil);
    painter.fillRect(QRectF(window.right(), 0, width() - window.right(), height()), veil);
    if (const std::optional<TimeSpan> range = m_scene.document().range()) {
        painter.fillRect(boxOf(*range).adjusted(0, height() - 6, 0, 0), theme.text);
    }
    for (const std::int64_t ns : m_matches.timesFor(wholeSession())) {
        painter.fillRect(QRectF(boxOf({ns, ns}).left(), 1, 1, kPaddingPx), theme.warning);
    }
    painter.setPen(theme.accent);
    painter.drawRect(window);

    painter.fillRect(0, height() - 1, width(), 1, theme.line);
    painter.fillRect(leftPx - 1, 0, 1, height(), theme.line);
    const QRect title(8, 0, leftPx - 16, height());
    const QString whole = durationText(m_scene.document().session().index.wallNs);
    const QString noWork =
        m_scene.document().session().catalog.mayHideGpuWork() ? tr("GPU load unknown (%1)") : tr("No GPU work (%1)");
    painter.setPen(theme.faintText);
    painter.drawText(
        title, Qt::AlignVCenter,
        fontMetrics().elidedText(m_busyRows.empty() ? noWork.arg(whole) : tr("GPU load, whole run (%1)").arg(whole),
                                 Qt::ElideRight, title.width()));
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
    const double x = event->position().x();
    if (event->button() != Qt::LeftButton || x < m_scene.plot().left()) {
        return;
    }
    const QRectF window = boxOf(m_scene.viewport().span());
    const bool isGrabbed = std::abs(x - window.center().x()) <= window.width() / 2 + kGrabSlackPx &&
                           window.width() < m_scene.plot().width() * 0.9;
    m_press = {x, isGrabbed ? std::optional(window.center().x() - x) : std::nullopt, x};
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
    if (m_press) {
        m_press->lastX = event->position().x();
        if (m_press->grabOffsetPx) {
            m_scene.centreOn(nsAt(m_press->lastX + *m_press->grabOffsetPx));
        }
        update();
    }
}

void OverviewStrip::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::optional<Press> press = std::exchange(m_press, std::nullopt);
    if (!press || press->grabOffsetPx) {
        return;
    }
    if (std::abs(press->lastX - press->x) > kGrabSlackPx) {
        m_scene.show({nsAt(std::min(press->x, press->lastX)), nsAt(std::max(press->x, press->lastX))});
    } else {
        m_scene.centreOn(nsAt(press->x));
    }
}

void OverviewStrip::wheelEvent(QWheelEvent* event) {
    m_scene.zoom(std::exp2(event->angleDelta().y() / 240.0), QRectF(m_scene.plot()).center().x());
}

} // namespace wg::ui
