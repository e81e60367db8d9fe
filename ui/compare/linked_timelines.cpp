#include "ui/compare/linked_timelines.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScopedValueRollback>
#include <QTimer>

namespace wg::ui {
namespace {

constexpr std::size_t kMostAnchors = 30;

/// In the run that is drawn.
const NameProfile* shownRunOf(const Match& match, std::size_t side) {
    return match.sides[side] ? match.sides[side]->runs.front() : nullptr;
}

} // namespace

LinkedTimelines::Side::Side(const SessionPtr& session)
    : document(session), scene(document, timelineFont()), view(scene),
      actions(view, TimelineActions::Place::Comparison) {}

LinkedTimelines::LinkedTimelines(const Comparison& comparison) : m_choice(new QComboBox) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    for (const std::size_t side : {kBase, kNext}) {
        const RunProfile& run = comparison.sides->runs[side].front();
        const std::vector<TimeSpan>& windows = run.scope.gpu.spans();
        const TimeSpan work = mainGpuSpan(run.session->index);
        const TimeSpan scope = windows.empty() ? work : windows.front().united(windows.back());
        m_compared[side] = scope.overlapNs(work) > 0
                               ? TimeSpan{std::max(scope.startNs, work.startNs), std::min(scope.endNs, work.endNs)}
                               : scope;
        Side& made = *(m_sides[side] = std::make_unique<Side>(run.session));
        made.view.setAccessibleName(side == kBase ? tr("Base timeline") : tr("New timeline"));
        made.scene.setCaption((side == kBase ? tr("Base: %1") : tr("New: %1")).arg(oneLine(run.session->title())));
        layout->addWidget(&made.view, 1);
        connect(&made.scene, &TimelineScene::changed, this, [this, side] { lead(side); });
        connect(&made.document, &Document::failed, this, &LinkedTimelines::failed);
    }
    layout->insertWidget(0, makeToolBar(comparison));
}

QToolBar* LinkedTimelines::makeToolBar(const Comparison& comparison) {
    const auto offer = [this](const QString& text, Both<std::int64_t> ns) {
        m_choice->addItem(text);
        m_anchorsNs.push_back(ns);
    };
    offer(tr("the first GPU work"), {m_compared[kBase].startNs, m_compared[kNext].startNs});
    offer(tr("the start"), {0, 0});
    for (const ChangeRow& row : comparison.rows) {
        const Both<const NameProfile*> names{shownRunOf(row, kBase), shownRunOf(row, kNext)};
        if (row.group() == SummaryGroup::Ranges && names[kBase] != nullptr && names[kNext] != nullptr &&
            m_anchorsNs.size() < kMostAnchors) {
            offer(tr("the range %1").arg(oneLine(row.label().substr(0, 80))),
                  {names[kBase]->firstStartNs, names[kNext]->firstStartNs});
        }
    }
    offer(tr("the chosen events"), m_anchorsNs.front());
    m_choice->setAccessibleName(tr("Align on"));
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_choice->setMinimumContentsLength(22);
    connect(m_choice, &QComboBox::activated, this, &LinkedTimelines::alignOnChoice);

    QToolBar* bar = panelToolBar();
    addActions(m_sides[kBase]->actions.zoomActions());
    addAction(icon("fit"), tr("Fit Both"), this, &LinkedTimelines::fitGpuWork);
    bar->addActions(actions());
    bar->addSeparator();
    bar->addWidget(plainLabel(tr("Align on") + ' ', "faint"));
    bar->addWidget(m_choice);
    QAction* onSelection = addAction(tr("Align Selected Events"), this, &LinkedTimelines::alignOnSelection);
    bar->addAction(onSelection);
    onSelection->setToolTip(tr("Line up the two events that are selected, one in each timeline"));
    onSelection->setEnabled(false);
    for (const std::unique_ptr<Side>& side : m_sides) {
        connect(&side->document, &Document::selectionChanged, onSelection, [this, onSelection] {
            onSelection->setEnabled(m_sides[kBase]->document.selection() && m_sides[kNext]->document.selection());
        });
    }
    return bar;
}

void LinkedTimelines::showEvent(QShowEvent* /*event*/) {
    if (std::exchange(m_isArranged, true)) {
        return;
    }
    // Once they have their sizes. There is little height, so they start at the GPU's rows.
    QTimer::singleShot(0, this, [this] {
        for (const std::unique_ptr<Side>& side : m_sides) {
            side->scene.editRows([](RowLayout& rows) { rows.bringUpGpu(); });
        }
        align(m_anchorsNs.front(), kBase);
        fitGpuWork();
    });
}

void LinkedTimelines::align(Both<std::int64_t> ns, std::size_t leader) {
    m_shiftNs = ns[kNext] - ns[kBase];
    const TimeSpan both = TimeSpan{0, m_sides[kBase]->document.session().index.wallNs}.united(
        {-m_shiftNs, m_sides[kNext]->document.session().index.wallNs - m_shiftNs});
    m_sides[kBase]->scene.setBounds(both);
    m_sides[kNext]->scene.setBounds({both.startNs + m_shiftNs, both.endNs + m_shiftNs});
    m_sides[leader]->seen.reset();
    lead(leader);
}

void LinkedTimelines::alignOnChoice() {
    const Both<std::int64_t> ns = m_anchorsNs.at(static_cast<std::size_t>(m_choice->currentIndex()));
    align(ns, kBase);
    TimelineScene& scene = m_sides[kBase]->scene;
    if (!TimeSpan{ns[kBase], ns[kBase]}.touches(scene.viewport().span())) {
        scene.centreOn(ns[kBase]);
    }
}

void LinkedTimelines::alignOnSelection() {
    m_anchorsNs.back() = {m_sides[kBase]->document.selection()->event.span.startNs,
                          m_sides[kNext]->document.selection()->event.span.startNs};
    m_choice->setCurrentIndex(m_choice->count() - 1);
    alignOnChoice();
}

void LinkedTimelines::fitGpuWork() {
    m_sides[kBase]->scene.frame(
        m_compared[kBase].united({m_compared[kNext].startNs - m_shiftNs, m_compared[kNext].endNs - m_shiftNs}));
}

void LinkedTimelines::lead(std::size_t leader) {
    Side& from = *m_sides[leader];
    Side* to = m_sides[1 - leader].get();
    // While the window is being resized, one has its new width before the other.
    if (m_isFollowing || to == nullptr || from.scene.size().width() != to->scene.size().width() ||
        from.seen == from.scene.viewport()) {
        return;
    }
    const QScopedValueRollback guard(m_isFollowing, true);
    to->scene.follow(from.scene, leader == kBase ? m_shiftNs : -m_shiftNs);
    from.seen = from.scene.viewport();
    to->seen = to->scene.viewport();
}

void LinkedTimelines::highlight(const Match& match) {
    for (const std::size_t side : {kBase, kNext}) {
        Document& document = m_sides[side]->document;
        if (const NameProfile* name = shownRunOf(match, side)) {
            document.selectName(name->name);
        } else {
            document.setHighlight({.names = std::vector<bool>(document.catalog().names.size())});
        }
    }
}

void LinkedTimelines::goTo(const Match& match) {
    const Both<const NameProfile*> names{shownRunOf(match, kBase), shownRunOf(match, kNext)};
    if (names[kBase] != nullptr && names[kNext] != nullptr) {
        m_anchorsNs.back() = {names[kBase]->firstStartNs, names[kNext]->firstStartNs};
        m_choice->setCurrentIndex(m_choice->count() - 1);
        align(m_anchorsNs.back(), kBase);
    }
    for (const std::size_t side : {kBase, kNext}) {
        if (names[side] != nullptr) {
            m_sides[side]->document.selectEvent(*names[side]->first, Reveal::Yes);
        }
    }
}

} // namespace wg::ui
