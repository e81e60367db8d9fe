#include "ui/operators/shape_roofline.h"

#include "core/analysis/operators/gpu_peaks.h"
#include "core/analysis/operators/wording.h"
#include "ui/common/charts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <qcustomplot.h>

#include <set>

namespace wg::ui {
namespace {

constexpr std::size_t kMostPoints = 300;
constexpr double kReachOfPointerPx = 14;

/// Empty unless every GPU at work is the same known one.
std::optional<double> memoryRoofOf(const operators::WorkProfile& profile) {
    std::set<TrackId> tracks;
    for (const operators::WorkCell& cell : profile.work) {
        tracks.insert(cell.track);
    }
    std::set<std::optional<double>> rates;
    for (const TrackId id : tracks) {
        const Track& track = profile.session.catalog.track(id);
        const auto peaks = operators::peaksOf(profile.session.catalog.device(track.process, track.device));
        rates.insert(peaks ? std::optional(peaks->bytesPerS) : std::nullopt);
    }
    return rates.size() == 1 ? *rates.begin() : std::nullopt;
}

QString rateText(double rate, std::string_view unit) {
    return qs(operators::formatLarge(rate, unit));
}

} // namespace

ShapeRoofline::ShapeRoofline() : m_plot(makeChart()), m_caption(plainLabel({}, "faint")) {
    m_plot->setAccessibleName(tr("Roofline of shapes"));
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setMouseTracking(true);
    m_plot->axisRect()->setMinimumMargins({0, 4, 12, 0});
    m_caption->setContentsMargins(8, 0, 8, 2);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_plot, 1);
    layout->addWidget(m_caption);
    connect(&Theme::current(), &Theme::changed, this, &ShapeRoofline::redraw);
    connect(m_plot, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
        if (const Point* point = pointNear(event->position())) {
            choose(*point);
        }
    });
    connect(m_plot, &QCustomPlot::mouseDoubleClick, this, [this](const QMouseEvent* event) {
        if (const Point* point = pointNear(event->position())) {
            Q_EMIT nodeActivated(point->node);
        }
    });
    connect(m_plot, &QCustomPlot::mouseMove, this, [this](const QMouseEvent* event) {
        const Point* point = pointNear(event->position());
        m_plot->setCursor(point != nullptr ? Qt::PointingHandCursor : Qt::ArrowCursor);
        if (point == nullptr) {
            m_plot->setToolTip({});
            return;
        }
        const operators::TreeNode& shape = m_shown.node(point->node);
        m_plot->setToolTip(asTooltip(QStringList{oneLine(titleOf(m_shown.node(shape.parent), m_shown.catalog())),
                                                 oneLine(titleOf(shape, m_shown.catalog())), durationText(shape.gpuNs)}
                                         .join('\n')));
    });
}

bool ShapeRoofline::plot(const ShownTree& shown) {
    m_shown = shown;
    m_chosen = 0;
    m_points.clear();
    for (std::size_t number = 0; const operators::TreeNode& node : shown.tree->nodes) {
        const operators::Arithmetic& cost = node.arithmetic;
        if (node.level == operators::Level::Shape && node.gpuNs > 0 && cost.gpuFlops > 0 && cost.gpuBytes > 0) {
            m_points.push_back({number, cost.gpuFlops / cost.gpuBytes, node.flopsPerS().value_or(1)});
        }
        ++number;
    }
    std::ranges::sort(m_points, std::greater(), [&](const Point& point) { return shown.node(point.node).gpuNs; });
    m_points.resize(std::min(m_points.size(), kMostPoints));
    redraw();
    return !m_points.empty();
}

void ShapeRoofline::redraw() {
    if (m_points.empty()) {
        return;
    }
    restyle(*m_plot);
    QCPRange x(m_points.front().flopsPerByte, m_points.front().flopsPerByte);
    QCPRange y(m_points.front().flopsPerS, m_points.front().flopsPerS);
    const std::optional<double> bytesPerS = memoryRoofOf(*m_shown.profile);
    for (const Point& point : m_points) {
        const double peak = m_shown.node(point.node).peakFlopsPerS.value_or(point.flopsPerS);
        x.expand(QCPRange(point.flopsPerByte, bytesPerS ? peak / *bytesPerS : point.flopsPerByte));
        y.expand(QCPRange(point.flopsPerS, peak));
    }
    scaleByDecades(*m_plot->xAxis, {x.lower / 2, x.upper * 4}, [](double value) { return tr("%1 FLOP/B").arg(value); });
    scaleByDecades(*m_plot->yAxis, {y.lower / 4, y.upper * std::max(std::pow(y.upper / y.lower, 0.15), 2.5)},
                   [](double value) { return rateText(value, "FLOP/s"); });
    if (bytesPerS) {
        addRoofs(*bytesPerS);
    }
    addPoints();
    m_caption->setText((bytesPerS
                            ? tr("Points under the sloped line (%1) are memory bound.").arg(rateText(*bytesPerS, "B/s"))
                            : tr("This GPU's peaks are not known.")) +
                       ' ' + tr("Each point is one input shape of one operator. Larger points take more GPU time."));
    m_plot->replot();
}

void ShapeRoofline::addRoofs(double bytesPerS) {
    std::set<double> peaks;
    for (const Point& point : m_points) {
        if (const std::optional<double> peak = m_shown.node(point.node).peakFlopsPerS) {
            peaks.insert(*peak);
        }
    }
    const QCPRange x = m_plot->xAxis->range();
    for (const double peak : peaks) {
        QCPGraph* roof = m_plot->addGraph();
        roof->setPen(QPen(Theme::colours().faintText, 1.5));
        roof->addData({x.lower, peak / bytesPerS, x.upper}, {x.lower * bytesPerS, peak, peak});
        addChartLabel(*m_plot, {x.upper, peak}, rateText(peak, "FLOP/s"), Theme::colours().faintText,
                      Qt::AlignRight | Qt::AlignBottom);
    }
}

void ShapeRoofline::addPoints() {
    constexpr double kSmallestPx = 5;
    constexpr double kLargestPx = 24;
    const ThemeColours& theme = Theme::colours();
    for (const Point& point : m_points) {
        const operators::TreeNode& shape = m_shown.node(point.node);
        const double share = shareOf(shape.gpuNs, m_shown.node(m_points.front().node).gpuNs);
        QColor fill = shape.bound() == operators::Bound::Memory ? theme.warning : theme.accent;
        fill.setAlphaF(0.65F);
        const bool isChosen = point.node == m_chosen;
        QCPGraph* dot = m_plot->addGraph();
        dot->setScatterStyle({QCPScatterStyle::ssCircle, QPen(isChosen ? theme.text : theme.base, isChosen ? 2 : 1),
                              fill, std::max(kLargestPx * std::sqrt(share), kSmallestPx)});
        dot->addData(point.flopsPerByte, point.flopsPerS);
    }
}

void ShapeRoofline::mark(std::size_t node) {
    const auto found = std::ranges::find_if(
        m_points, [&](const Point& point) { return point.node == node || m_shown.node(point.node).parent == node; });
    m_chosen = found != m_points.end() ? found->node : 0;
    redraw();
}

void ShapeRoofline::choose(const Point& point) {
    m_chosen = point.node;
    redraw();
    Q_EMIT nodeChosen(m_chosen);
}

QPointF ShapeRoofline::pixelOf(const Point& point) const {
    return {m_plot->xAxis->coordToPixel(point.flopsPerByte), m_plot->yAxis->coordToPixel(point.flopsPerS)};
}

std::optional<QPoint> ShapeRoofline::pointOf(std::size_t node) const {
    const auto found = std::ranges::find(m_points, node, &Point::node);
    return found == m_points.end() ? std::nullopt : std::optional(m_plot->mapToParent(pixelOf(*found).toPoint()));
}

const ShapeRoofline::Point* ShapeRoofline::pointNear(QPointF pixel) const {
    const auto distancePx = [&](const Point& point) { return QLineF(pixelOf(point), pixel).length(); };
    const auto nearest = std::ranges::min_element(m_points, {}, distancePx);
    return nearest != m_points.end() && distancePx(*nearest) <= kReachOfPointerPx ? &*nearest : nullptr;
}

} // namespace wg::ui
