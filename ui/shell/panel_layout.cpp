#include "ui/shell/panel_layout.h"

#include <QApplication>
#include <QSettings>

#include <algorithm>

namespace wg::ui {
namespace {

// Each is the share that the user dragged the first part of a splitter to. All sessions go by them.
const QString kLayoutGroup = "layout";
const QString kSideKey = kLayoutGroup + "/side";
const QString kFindingsKey = kLayoutGroup + "/findings";
const QString kCentreKey = kLayoutGroup + "/centre";

constexpr std::array kAreas{PanelLayout::Area::Side, PanelLayout::Area::Details, PanelLayout::Area::Centre,
                            PanelLayout::Area::Lower};

void divideInTwo(QSplitter& splitter, int wholePx, const QString& key, int usualFirstPx) {
    const double share = QSettings().value(key).toDouble();
    const int firstPx = share > 0 && share < 1 ? qRound(share * wholePx) : usualFirstPx;
    splitter.setSizes({firstPx, wholePx - firstPx - splitter.handleWidth()});
}

} // namespace

PanelLayout::PanelLayout()
    : m_left(new QSplitter(Qt::Vertical)),
      m_right(new QSplitter(Qt::Vertical)), m_panes{new PanelPane(tr("Side pane"), PanelPane::Ending::Close),
                                                    new PanelPane(tr("Details pane"), PanelPane::Ending::Close),
                                                    new PanelPane(tr("Main pane"), PanelPane::Ending::None),
                                                    new PanelPane(tr("Lower pane"), PanelPane::Ending::Fold)} {
    addWidget(m_left);
    addWidget(m_right);
    for (const Area area : kAreas) {
        (area < Area::Centre ? m_left : m_right)->addWidget(&pane(area));
        connect(&pane(area), &PanelPane::chosen, this, &PanelLayout::open);
        connect(&pane(area), &PanelPane::endingClicked, this, [this, area] { end(area); });
        connect(&pane(area), &PanelPane::fillToggled, this,
                [this, area] { fill(m_filling ? std::nullopt : std::optional(area)); });
    }
    keepShareOf(*this, kSideKey);
    keepShareOf(*m_left, kFindingsKey);
    keepShareOf(*m_right, kCentreKey);
    setFocusProxy(&pane(Area::Centre));
}

void PanelLayout::keepShareOf(QSplitter& splitter, const QString& key) {
    splitter.setHandleWidth(1);
    splitter.setChildrenCollapsible(false);
    connect(&splitter, &QSplitter::splitterMoved, this, [this, &splitter, key] {
        if (const QList<int> sizes = splitter.sizes(); &splitter != m_right || !m_isLowerFolded) {
            QSettings().setValue(key, static_cast<double>(sizes[0]) / (sizes[0] + sizes[1] + splitter.handleWidth()));
        }
    });
}

PanelLayout::Area PanelLayout::areaOf(PanelId panel) const {
    return *std::ranges::find_if(kAreas, [&](Area area) { return pane(area).has(panel); });
}

void PanelLayout::uncover(PanelId panel) {
    const State before = state();
    const Area area = areaOf(panel);
    pane(area).bringToFront(panel);
    m_filling = m_filling == area ? m_filling : std::nullopt;
    m_isSideClosed = m_isSideClosed && area != Area::Side;
    m_areDetailsShown = m_areDetailsShown || area == Area::Details;
    m_isLowerFolded = m_isLowerFolded && area != Area::Lower;
    arrange();
    if (state() != before) {
        Q_EMIT navigated();
    }
}

void PanelLayout::open(PanelId panel) {
    m_isLowerInUse = m_isLowerInUse || areaOf(panel) == Area::Lower;
    uncover(panel);
    pane(areaOf(panel)).setFocus();
}

void PanelLayout::setDetailsShown(bool areShown) {
    if (std::exchange(m_areDetailsShown, areShown) != areShown) {
        arrange();
    }
}

void PanelLayout::end(Area area) {
    m_isSideClosed = m_isSideClosed || area == Area::Side;
    m_areDetailsShown = m_areDetailsShown && area != Area::Details;
    m_isLowerFolded = m_isLowerFolded != (area == Area::Lower);
    arrange();
    setFocus();
}

std::optional<PanelId> PanelLayout::filling() const {
    return m_filling ? pane(*m_filling).front() : std::nullopt;
}

void PanelLayout::fill(std::optional<Area> area) {
    if (std::exchange(m_filling, area) != area) {
        arrange();
        if (area) {
            pane(*area).setFocus();
        }
        Q_EMIT navigated();
    }
}

void PanelLayout::toggleFilling() {
    const auto* const focused = std::ranges::find_if(
        kAreas, [this](Area area) { return pane(area).isAncestorOf(QApplication::focusWidget()); });
    const Area area = focused != kAreas.end() ? *focused : Area::Centre;
    fill(m_filling ? std::nullopt : std::optional(area));
}

PanelLayout::State PanelLayout::state() const {
    return {.side = pane(Area::Side).front(),
            .lower = pane(Area::Lower).front(),
            .filling = m_filling,
            .isSideClosed = m_isSideClosed,
            .isLowerFolded = m_isLowerFolded,
            .isLowerInUse = m_isLowerInUse};
}

void PanelLayout::restore(const State& state) {
    for (const std::optional<PanelId> panel : {state.side, state.lower}) {
        if (panel) {
            pane(areaOf(*panel)).bringToFront(*panel);
        }
    }
    m_filling = state.filling;
    m_isSideClosed = state.isSideClosed;
    m_isLowerFolded = state.isLowerFolded;
    m_isLowerInUse = state.isLowerInUse;
    arrange();
}

void PanelLayout::reset(const State& state) {
    QSettings().remove(kLayoutGroup);
    restore(state);
}

void PanelLayout::arrange() {
    const auto isShown = [this](Area area, bool isWanted) {
        return pane(area).front() && (m_filling ? m_filling == area : isWanted);
    };
    const std::array shown{isShown(Area::Side, !m_isSideClosed), isShown(Area::Details, m_areDetailsShown),
                           isShown(Area::Centre, true), isShown(Area::Lower, true)};
    pane(Area::Lower).setFolded(m_isLowerFolded && !m_filling);
    for (const Area area : kAreas) {
        pane(area).setVisible(shown.at(static_cast<std::size_t>(area)));
        pane(area).setFillsWindow(m_filling == area);
    }
    m_left->setVisible(!pane(Area::Side).isHidden() || !pane(Area::Details).isHidden());
    m_right->setVisible(!pane(Area::Centre).isHidden() || !pane(Area::Lower).isHidden());
    divide();
}

void PanelLayout::divide() {
    constexpr double kLowerShare = 0.32;
    constexpr double kLowerShareInUse = 0.47;
    const int digitPx = fontMetrics().horizontalAdvance('0');
    const int sidePx = std::min(std::clamp(width() / 4, digitPx * 40, digitPx * 80), width() / 3);
    const int roomToWorkPx = std::min(qRound(height() * kLowerShareInUse), fontMetrics().height() * 28);
    const int lowerPx = std::max(qRound(height() * kLowerShare), m_isLowerInUse ? roomToWorkPx : 0);
    divideInTwo(*this, width(), kSideKey, sidePx);
    divideInTwo(*m_left, height(), kFindingsKey, qRound(height() * (1 - kLowerShareInUse)));
    divideInTwo(*m_right, height(), kCentreKey, height() - lowerPx);
}

void PanelLayout::showEvent(QShowEvent* /*event*/) {
    arrange();
}

void PanelLayout::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    divide();
}

} // namespace wg::ui
