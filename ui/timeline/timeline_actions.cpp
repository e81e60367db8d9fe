#include "ui/timeline/timeline_actions.h"

#include "core/timeline/opening_stretch.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/kernel/collect_action.h"
#include "ui/timeline/timeline_steps.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QSaveFile>
#include <QSettings>

namespace wg::ui {
namespace {

const QString kColourKey = "colourBy";

} // namespace

TimelineActions::TimelineActions(TimelineView& view, Place place)
    : m_view(view), m_place(place), m_scene(view.scene()), m_document(m_scene.document()) {
    addViewActions();
    addSelectionActions();
    addRowActions();
    addColourActions();
    connect(&view, &TimelineView::menuRequested, this, &TimelineActions::showMenu);
}

void TimelineActions::beginGroup(const QString& title) {
    m_groups.push_back(new QMenu(title, &m_view));
}

QAction* TimelineActions::add(const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& act,
                              Qt::ShortcutContext context) {
    QAction* action = m_groups.back()->addAction(text, this, act);
    action->setShortcuts(keys);
    action->setShortcutContext(m_place == Place::Session ? context : Qt::WidgetShortcut);
    if (!keys.isEmpty()) {
        action->setToolTip(QString("%1 (%2)").arg(action->iconText(), keys.front().toString(QKeySequence::NativeText)));
    }
    m_view.addAction(action);
    return action;
}

void TimelineActions::addViewActions() {
    const auto pan = [this](double sign) {
        return [this, sign] { m_scene.pan(sign * kViewsPerPan * m_scene.plot().width()); };
    };
    const TimeSpan whole{0, m_document.session().index.wallNs};
    beginGroup(tr("&Zoom"));
    QAction* in = add(tr("Zoom In"), {Qt::Key_W, Qt::Key_Plus, Qt::Key_Equal},
                      [this] { m_scene.zoom(kZoomPerKey, m_view.focusX()); });
    QAction* out =
        add(tr("Zoom Out"), {Qt::Key_S, Qt::Key_Minus}, [this] { m_scene.zoom(1 / kZoomPerKey, m_view.focusX()); });
    QAction* selection = add(tr("Fit Selection"), {Qt::Key_F, Qt::SHIFT | Qt::Key_Z}, [this] { fit(); });
    QAction* gpu =
        add(tr("Fit GPU Work"), {Qt::Key_G}, [this] { m_scene.frame(mainGpuSpan(m_document.session().index)); });
    QAction* all = add(tr("Fit Whole Session"), {Qt::Key_0}, [this, whole] { m_scene.show(whole); });
    QAction* undo = add(tr("Undo Zoom"), {Qt::Key_Backspace}, [this] { m_scene.undoZoom(); });
    add(tr("Redo Zoom"), {Qt::SHIFT | Qt::Key_Backspace}, [this] { m_scene.redoZoom(); });
    if (m_place == Place::Session) {
        addIterationActions();
    }
    m_groups.back()->addSeparator();
    add(tr("Pan Left"), {Qt::Key_A, Qt::Key_Left}, pan(-1), Qt::WidgetShortcut);
    add(tr("Pan Right"), {Qt::Key_D, Qt::Key_Right}, pan(1), Qt::WidgetShortcut);
    m_groups.back()->addSeparator();
    QAction* copy = add(tr("Copy as Image"), {Qt::CTRL | Qt::SHIFT | Qt::Key_C},
                        [this] { QApplication::clipboard()->setPixmap(picture()); });
    add(tr("Save as Image…"), {}, [this] { saveImage(); });

    for (const auto& [action, name] :
         {std::pair(in, "zoom-in"), {out, "zoom-out"}, {all, "fit"}, {gpu, "chip"}, {undo, "back"}}) {
        action->setIcon(icon(name));
        m_toolActions << action;
    }
    m_menuActions << selection << undo << copy;
}

void TimelineActions::addIterationActions() {
    const auto iterations = [this]() -> std::span<const bottlenecks::Iteration> {
        const Explainer* explainer = m_document.explainer();
        if (explainer == nullptr || explainer->analysis() == nullptr) {
            return {};
        }
        return explainer->analysis()->iterations.listed;
    };
    m_groups.back()->addSeparator();
    add(
        tr("Return to the Opening View"), {Qt::Key_Home}, [this] { Q_EMIT openingViewRequested(); },
        Qt::WidgetShortcut);
    const auto addStep = [&](const QString& text, Qt::Key key, Direction direction) {
        QAction* action = add(text, {key}, [this, iterations, direction] {
            if (const auto* next = iterationBeside(iterations(), m_scene.viewport().span(), direction)) {
                m_scene.frame(next->span);
            }
        });
        action->setEnabled(!iterations().empty());
        connect(&m_document, &Document::analysisChanged, action,
                [action, iterations] { action->setEnabled(!iterations().empty()); });
    };
    addStep(tr("Previous Iteration"), Qt::Key_Less, Direction::Earlier);
    addStep(tr("Next Iteration"), Qt::Key_Greater, Direction::Later);
}

void TimelineActions::addSelectionActions() {
    beginGroup(tr("&Select"));
    m_selectMenu = m_groups.back();
    add(tr("Previous Event in Row"), {Qt::Key_Comma}, [this] { step(Direction::Earlier); });
    add(tr("Next Event in Row"), {Qt::Key_Period}, [this] { step(Direction::Later); });
    add(tr("Go to Launching Call"), {Qt::Key_BracketLeft}, [this] { followLaunch(false); });
    add(tr("Go to GPU Work"), {Qt::Key_BracketRight}, [this] { followLaunch(true); });
    m_groups.back()->addSeparator();
    add(tr("Start Range Here"), {Qt::Key_I}, [this] { setRangeEdge(true); });
    add(tr("End Range Here"), {Qt::Key_O}, [this] { setRangeEdge(false); });
    add(tr("Switch Tables between Range and Session"), {Qt::Key_T}, [this] {
        m_document.setFollowsRange(!m_document.followsRange());
    })->setVisible(m_place == Place::Session);
    add(tr("Clear Selection"), {Qt::Key_Escape}, [this] { clear(); });
    if (m_place == Place::Comparison) {
        return;
    }
    m_groups.back()->addSeparator();
    QAction* collect = collectAction(m_document, this);
    collect->setShortcut(Qt::CTRL | Qt::Key_M);
    m_groups.back()->addAction(collect);
    m_view.addAction(collect);
    QAction* debug = add(tr("Debug This Kernel"), {Qt::CTRL | Qt::SHIFT | Qt::Key_F5},
                         [this] { Q_EMIT m_document.debuggingRequested(*chosenKernel(m_document)); });
    debug->setEnabled(collect->isEnabled());
    connect(collect, &QAction::enabledChanged, debug, &QAction::setEnabled);
    m_menuActions = QList<QAction*>{collect, debug, nullptr} + m_menuActions;
}

void TimelineActions::addRowActions() {
    const auto onCurrent = [this](const std::function<void(RowLayout&, std::size_t)>& edit) {
        return [this, edit] { editCurrentRow(edit); };
    };
    const auto expandAll = [this](bool isExpanded) {
        return [this, isExpanded] { m_scene.editRows([&](RowLayout& rows) { rows.setAllExpanded(isExpanded); }); };
    };
    beginGroup(tr("R&ows"));
    add(
        tr("Row Above"), {Qt::Key_Up}, [this] { moveRow(-1); }, Qt::WidgetShortcut);
    add(
        tr("Row Below"), {Qt::Key_Down}, [this] { moveRow(1); }, Qt::WidgetShortcut);
    m_groups.back()->addSeparator();
    m_menuActions << nullptr
                  << add(tr("Expand or Collapse Row"), {Qt::Key_Space},
                         onCurrent(
                             [](RowLayout& rows, std::size_t node) { rows.setExpanded(node, !rows.isExpanded(node)); }),
                         Qt::WidgetShortcut)
                  << add(tr("Pin or Unpin Row"), {Qt::Key_P}, onCurrent(&RowLayout::togglePin))
                  << add(tr("Hide Row"), {Qt::Key_H}, onCurrent(&RowLayout::hide));
    QAction* unhide = add(tr("Show Hidden Rows"), {Qt::SHIFT | Qt::Key_H},
                          [this] { m_scene.editRows(std::mem_fn(&RowLayout::showHiddenRows)); });
    unhide->setEnabled(false);
    connect(&m_scene, &TimelineScene::changed, unhide,
            [this, unhide] { unhide->setEnabled(m_scene.rows().hasHiddenRows()); });
    m_menuActions << unhide << add(tr("Expand All"), {Qt::Key_Asterisk}, expandAll(true))
                  << add(tr("Collapse All"), {Qt::Key_Underscore}, expandAll(false));
}

void TimelineActions::addColourActions() {
    m_groups.back()->addSeparator();
    m_colourMenu = m_groups.back()->addMenu(icon("palette"), tr("Colour By"));
    auto* choices = new QActionGroup(this);
    for (const auto& choice : {std::pair(ColourBy::Name, tr("Kernel or Name")),
                               {ColourBy::Stream, tr("Stream")},
                               {ColourBy::Process, tr("Process")}}) {
        QAction* action = m_colourMenu->addAction(choice.second, this, [this, mode = choice.first] {
            m_scene.setColourBy(mode);
            QSettings().setValue(kColourKey, static_cast<int>(mode));
        });
        action->setCheckable(true);
        if (static_cast<int>(choice.first) == QSettings().value(kColourKey).toInt()) {
            action->setChecked(true);
            m_scene.setColourBy(choice.first);
        }
        choices->addAction(action);
    }
}

void TimelineActions::fill(QToolBar& bar) const {
    bar.addActions(m_toolActions);
    addMenuButton(bar, *m_colourMenu, "palette");
}

void TimelineActions::showMenu(QPoint globalPosition) {
    auto* menu = new QMenu(&m_view);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (QAction* action : std::as_const(m_menuActions)) {
        if (action == nullptr) {
            menu->addSeparator();
        } else {
            menu->addAction(action);
        }
    }
    // Elsewhere the menu bar does not have them.
    if (m_place != Place::Session) {
        menu->addSeparator();
        for (QMenu* group : m_groups) {
            menu->addMenu(group);
        }
    }
    menu->popup(globalPosition);
}

void TimelineActions::fit() {
    const TimeSpan otherwise = m_scene.selectedSpan().value_or(mainGpuSpan(m_document.session().index));
    m_scene.frame(m_document.range().value_or(otherwise));
}

void TimelineActions::step(Direction direction) {
    const std::optional<std::size_t> node = m_scene.currentNode();
    if (!node || m_scene.rows().nodes()[*node].kind != NodeKind::Row) {
        return;
    }
    const RowId row = *m_scene.rows().nodes()[*node].row;
    const std::int64_t focusNs = m_scene.nsAt(m_view.focusX());
    Bar pivot{{focusNs, kMaxSessionNs}};
    std::optional<std::uint32_t> lane;
    if (const std::optional<EventDetails>& selection = m_document.selection()) {
        pivot = {selection->event.span, selection->event.id};
        for (const Placement& place : selection->places) {
            // Among nested ranges, the next one is the next at the same depth.
            if (const EventKind kind = selection->event.kind;
                place.lane.row == row && (isAnnotation(kind) || traitsOf(kind).nesting != Nesting::None)) {
                pivot.span = place.span;
                lane = place.lane.lane;
            }
        }
    }
    m_document.selectFound(
        [=](SessionReader& reader) {
            const std::optional<Bar> bar = reader.neighbour(row, lane, pivot, direction);
            return bar ? std::optional(bar->event) : std::nullopt;
        },
        Reveal::Yes);
}

void TimelineActions::followLaunch(bool towardsGpu) {
    const std::optional<EventDetails>& selection = m_document.selection();
    if (selection && !selection->partners.empty() && isGpuWork(selection->partners.front().event.kind) == towardsGpu) {
        m_document.selectEvent(selection->partners.front().event.id, Reveal::Yes);
    } else if (selection && selection->event.kind == EventKind::Range && selection->places.size() > 1) {
        m_scene.reveal(towardsGpu ? std::span(selection->places).subspan(1) : std::span(selection->places).first(1));
    }
}

void TimelineActions::setRangeEdge(bool isStart) {
    const std::int64_t focusNs = m_scene.nsAt(m_view.focusX());
    const TimeSpan here = m_scene.selectedSpan().value_or(TimeSpan{focusNs, focusNs});
    const TimeSpan old = m_document.range().value_or(here);
    m_document.selectRange(isStart ? TimeSpan{here.startNs, old.endNs > here.startNs ? old.endNs : here.endNs}
                                   : TimeSpan{old.startNs < here.endNs ? old.startNs : here.startNs, here.endNs});
}

void TimelineActions::clear() {
    m_document.deselectEvent();
    m_document.selectRange(std::nullopt);
    m_document.setHighlight({});
    m_view.setFocus();
}

void TimelineActions::moveRow(int steps) {
    if (const std::optional<std::size_t> node = m_scene.rows().stepFrom(m_scene.currentNode(), steps)) {
        m_scene.scrollToLane(*node, 0);
    }
}

void TimelineActions::editCurrentRow(const std::function<void(RowLayout&, std::size_t)>& edit) {
    if (const std::optional<std::size_t> node = m_scene.currentNode()) {
        m_scene.editRows([&](RowLayout& rows) { edit(rows, *node); });
        if (!m_scene.rows().isListed(*node) && !m_scene.rows().isPinned(*node)) {
            moveRow(0);
        }
    }
}

QPixmap TimelineActions::picture() const {
    QEvent leave(QEvent::Leave);
    QApplication::sendEvent(m_view.viewport(), &leave);
    return m_view.viewport()->grab();
}

void TimelineActions::saveImage() {
    askWhereToWrite(m_view, tr("Save as Image"), {tr("PNG image (*.png)")}, qs(m_document.session().sourcePath.stem()),
                    [this, image = picture()](const std::filesystem::path& path) {
                        QSaveFile file(qs(path));
                        if (!file.open(QIODevice::WriteOnly) || !image.save(&file, "PNG") || !file.commit()) {
                            showError(&m_view, tr("Cannot write '%1': %2.").arg(qs(path), file.errorString()));
                        }
                    });
}

} // namespace wg::ui
