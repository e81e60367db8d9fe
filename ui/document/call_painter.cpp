#include "ui/document/call_painter.h"

#include "core/base/progress.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QLabel>
#include <QPainter>

#include <algorithm>

namespace wg::ui {
namespace {

constexpr QRgb kWaitColour = 0xE8743B;
constexpr QRgb kTransferColour = 0x1FA187;

} // namespace

QWidget* makeCallKey() {
    constexpr int kSwatchPx = 10;
    auto* key = new QWidget;
    auto* layout = new QHBoxLayout(key);
    layout->setContentsMargins({});
    for (const auto& [colour, text] : {std::pair(kWaitColour, QCoreApplication::translate("CallPainter", "Wait")),
                                       {kTransferColour, QCoreApplication::translate("CallPainter", "Transfer")}}) {
        QPixmap swatch(kSwatchPx, kSwatchPx);
        swatch.fill(colour);
        QLabel* label = plainLabel();
        label->setPixmap(swatch);
        layout->addWidget(label);
        layout->addWidget(plainLabel(text, "faint"));
    }
    return key;
}

QRectF CallPainter::boxOf(TimeSpan span) const {
    const auto xOf = [this](std::int64_t ns) {
        return m_box.left() + m_box.width() * std::clamp(shareOf(ns - m_view.startNs, m_view.durationNs()), 0.0, 1.0);
    };
    const double left = xOf(span.startNs);
    return {left, m_box.top(), std::max(xOf(span.endNs) - left, 1.0), m_box.height()};
}

void CallPainter::paintCalls(collectives::RankIndex rank) const {
    // Calls in the order of arrival may end in any order, but only so many are under way at once.
    constexpr std::ptrdiff_t kMostOverlapping = 256;
    const ScratchVector<collectives::Call>& calls = m_maps.job.ranks[rank].calls;
    const auto arrivingFrom = [&](std::int64_t ns) {
        return std::ranges::lower_bound(calls, ns, {}, &collectives::Call::arrivalNs);
    };
    const auto firstInView = arrivingFrom(m_view.startNs);
    const std::int64_t pixelNs = m_view.durationNs() / std::max<std::int64_t>(qRound(m_box.width()), 1);
    const auto end = arrivingFrom(m_view.endNs);
    for (auto call = firstInView - std::min(firstInView - calls.begin(), kMostOverlapping); call < end;) {
        const collectives::Collective* collective = m_maps.collectiveOfCall[rank][call - calls.begin()];
        const bool isMatched = collective != nullptr && collective->isMatched();
        const TimeSpan wait = isMatched ? collective->waitOf(*call) : TimeSpan{call->span.startNs, call->span.startNs};
        if (const TimeSpan rest{wait.endNs, call->span.endNs}; rest.touches(m_view)) {
            m_painter.fillRect(boxOf(rest), isMatched ? QColor(kTransferColour) : Theme::colours().faintText);
        }
        if (wait.durationNs() > pixelNs / 2 && wait.touches(m_view)) {
            m_painter.fillRect(boxOf(wait), QColor(kWaitColour));
        }
        // Of the calls that begin within one pixel, only the last can reach beyond it.
        call =
            call < firstInView ? call + 1 : std::max(call + 1, std::prev(arrivingFrom(call->arrivalNs + pixelNs + 1)));
    }
}

void CallPainter::paintSelected(const collectives::Collective& collective, collectives::Member member) const {
    constexpr double kLabelPaddingPx = 4;
    const TimeSpan span = m_maps.job.callOf(member).span;
    if (!span.touches(m_view)) {
        return;
    }
    const QRectF box = boxOf(span);
    m_painter.setPen(QPen(Theme::colours().text, 1));
    m_painter.setBrush(Qt::NoBrush);
    m_painter.drawRect(box.adjusted(0.5, 0.5, -0.5, -0.5));
    if (collective.isMatched() && member.rank == collective.lastRank()) {
        const QString text = QCoreApplication::translate("CallPainter", "last");
        QRectF label(0, box.top(), m_painter.fontMetrics().horizontalAdvance(text) + 2 * kLabelPaddingPx, box.height());
        label.moveLeft(box.left() - label.width() >= m_box.left() ? box.left() - label.width() : box.left());
        m_painter.fillRect(label, Theme::colours().text);
        m_painter.setPen(Theme::colours().base);
        m_painter.drawText(label, Qt::AlignCenter, text);
    }
}

} // namespace wg::ui
