#include "ui/shell/history.h"

#include "ui/common/theme.h"
#include "ui/document/explainer.h"

#include <QAction>
#include <QApplication>
#include <QLineEdit>
#include <QMouseEvent>

namespace wg::ui {

History::History(Document& document, PanelLayout& layout, TimelineScene* scene)
    : QObject(&layout), m_document(document), m_layout(layout), m_scene(scene),
      m_back(new QAction(icon("go-back"), tr("Back"), this)),
      m_forward(new QAction(icon("go-forward"), tr("Forward"), this)) {
    m_back->setShortcut(Qt::ALT | Qt::Key_Left);
    m_back->setToolTip(tr("Back to the previous view, selection and panel (Alt+Left)"));
    m_forward->setShortcut(Qt::ALT | Qt::Key_Right);
    m_forward->setToolTip(tr("Forward (Alt+Right)"));
    enableActions();
    connect(m_back, &QAction::triggered, this, [this] { travel(m_earlier, m_later); });
    connect(m_forward, &QAction::triggered, this, [this] { travel(m_later, m_earlier); });
    connect(&layout, &PanelLayout::navigated, this, &History::keepDeparture);
    connect(&document, &Document::revealRequested, this, &History::keepDeparture);
    connect(&document, &Document::rangeRevealRequested, this, &History::keepDeparture);
    connect(&document, &Document::hostGapSelected, this, &History::keepDeparture);
    connect(&document, &Document::highlightChanged, this, &History::keepDeparture);
    if (const Explainer* explainer = document.explainer()) {
        connect(explainer, &Explainer::highlightsChanged, this, &History::keepDeparture);
    }
    QApplication::instance()->installEventFilter(this);
}

bool History::eventFilter(QObject* watched, QEvent* event) {
    // Every key is first offered as an override, also one that becomes a shortcut.
    const bool isClick = event->type() == QEvent::MouseButtonPress;
    if ((!isClick && event->type() != QEvent::ShortcutOverride) || !watched->isWidgetType() || !m_layout.isVisible()) {
        return false;
    }
    const Qt::MouseButton button = isClick ? static_cast<QMouseEvent*>(event)->button() : Qt::NoButton;
    if ((button == Qt::BackButton || button == Qt::ForwardButton) &&
        static_cast<QWidget*>(watched)->window() == m_layout.window()) {
        (button == Qt::BackButton ? m_back : m_forward)->trigger();
        return true;
    }
    // Typing a filter changes the highlight with every letter, and none of those is a place.
    const auto* key = isClick ? nullptr : static_cast<QKeyEvent*>(event);
    const bool isTyping = key != nullptr && qobject_cast<QLineEdit*>(QApplication::focusWidget()) != nullptr &&
                          key->key() != Qt::Key_Return && !key->modifiers().testFlag(Qt::ControlModifier);
    m_departure = isTyping ? std::nullopt : std::optional(here());
    return false;
}

History::Place History::here() const {
    Place place{.panels = m_layout.state(),
                .range = m_document.range(),
                .name = m_document.focusedName(),
                .highlight = m_document.highlight()};
    if (m_scene != nullptr) {
        place.view = m_scene->viewport();
        place.scrollPx = m_scene->rows().scrollPx();
    }
    if (m_document.selection()) {
        place.event = m_document.selection()->event.id;
    }
    if (const Explainer* explainer = m_document.explainer()) {
        place.intervals = explainer->highlights();
        place.collective = explainer->litCollective();
    }
    return place;
}

void History::goTo(Place place) {
    m_layout.restore(place.panels);
    m_document.deselectEvent();
    m_document.selectRange(place.range);
    if (place.name) {
        m_document.selectName(*place.name);
    }
    m_document.setHighlight(std::move(place.highlight));
    if (place.collective != nullptr) {
        m_document.explainer()->light(m_document.job()->job, *place.collective);
    } else if (Explainer* explainer = m_document.explainer()) {
        explainer->setHighlights(std::move(place.intervals));
    }
    if (place.event) {
        m_document.selectEvent(*place.event, Reveal::No);
    }
    if (place.view) {
        m_scene->returnTo(*place.view, place.scrollPx);
    }
}

void History::keepDeparture() {
    constexpr std::size_t kMostPlaces = 50;
    if (!m_departure) {
        return;
    }
    if (m_earlier.size() == kMostPlaces) {
        m_earlier.erase(m_earlier.begin());
    }
    m_earlier.push_back(*std::exchange(m_departure, std::nullopt));
    m_later.clear();
    enableActions();
}

void History::travel(std::vector<Place>& from, std::vector<Place>& to) {
    if (from.empty()) {
        return;
    }
    m_departure.reset();
    to.push_back(here());
    goTo(std::move(from.back()));
    from.pop_back();
    enableActions();
}

void History::enableActions() {
    m_back->setEnabled(!m_earlier.empty());
    m_forward->setEnabled(!m_later.empty());
}

} // namespace wg::ui
