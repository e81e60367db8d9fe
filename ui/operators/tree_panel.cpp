#include "ui/operators/tree_panel.h"

#include "core/analysis/operators/row_events.h"
#include "core/analysis/operators/wording.h"
#include "core/base/error.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"
#include "ui/document/file_writing.h"
#include "ui/operators/shape_roofline.h"
#include "ui/operators/tree_flames.h"
#include "ui/operators/tree_table.h"
#include "ui/panels/range_switch.h"
#include "ui/source/timed_source.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedLayout>
#include <QToolBar>
#include <QToolTip>

namespace wg::ui {
namespace {

QString levelsText(const operators::Levels& levels) {
    return qs(operators::spell(levels)).replace(",", ", ");
}

} // namespace

TreePanel::TreePanel(Document& document)
    : m_document(document), m_reader(document.makeReader()), m_lighter(document.makeReader()),
      m_levels(operators::defaultLevels(document.session())), m_levelChoice(new QComboBox),
      m_search(filterField(tr("Find a row"))), m_table(new TreeTable), m_flames(new TreeFlames),
      m_roofline(new ShapeRoofline), m_placeholder(new Placeholder), m_pages(new QStackedLayout),
      m_details(new FactSheet), m_source(new TimedSource(document.session(), tr("Source of the row"))) {
    auto* views = new QWidget;
    views->setLayout(m_pages);
    for (QWidget* page : std::initializer_list<QWidget*>{m_placeholder, m_table, m_flames, m_roofline}) {
        m_pages->addWidget(page);
    }
    m_placeholder->explain(tr("Reading the events…"));
    m_details->setAccessibleName(tr("Details of the row"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addWidget(
        splitterOf(Qt::Horizontal, {{views, 66}, {splitterOf(Qt::Vertical, {{m_details, 35}, {m_source, 65}}), 34}}),
        1);
    m_source->hide();
    setFocusProxy(m_table);

    const auto onChosen = [this](std::size_t node) { choose(node, Reveal::No); };
    const auto onActivated = [this](std::size_t node) { choose(node, Reveal::Yes); };
    connect(m_table, &TreeTable::nodeChosen, this, onChosen);
    connect(m_table, &TreeTable::nodeActivated, this, onActivated);
    connect(m_flames, &TreeFlames::nodeChosen, this, onChosen);
    connect(m_roofline, &ShapeRoofline::nodeChosen, this, onChosen);
    connect(m_roofline, &ShapeRoofline::nodeActivated, this, onActivated);
    connect(m_search, &QLineEdit::textChanged, this, &TreePanel::search);
    connect(&document, &Document::followedRangeChanged, this, &TreePanel::refresh);
    if (const Explainer* explainer = document.explainer()) {
        connect(explainer, &Explainer::highlightsChanged, this, [this, explainer] {
            if (explainer->highlights().empty() && !m_isLighting && std::exchange(m_chosen, 0) != 0) {
                m_table->mark(0);
                refresh();
            }
        });
    }
    addAction(addCsvExport(*m_table, document, [this] {
        return [shown = m_shown](std::ostream& out, SessionReader&, const Progress&) {
            if (shown.profile) {
                writeTree(out, *shown.profile, *shown.tree, ReportFormat::Csv, 0);
            }
        };
    }));
}

QToolBar* TreePanel::makeToolBar() {
    auto* views = new QActionGroup(this);
    for (const auto& [view, title] :
         {std::pair(View::Table, tr("Table")), {View::Flames, tr("Flame Graph")}, {View::Roofline, tr("Roofline")}}) {
        QAction* action = views->addAction(title);
        action->setCheckable(true);
        action->setChecked(view == m_view);
        connect(action, &QAction::triggered, this, [this, chosen = view] {
            m_view = chosen;
            refresh();
        });
    }
    offerLevels();
    QToolBar* bar = panelToolBar();
    bar->addActions(views->actions());
    bar->addSeparator();
    bar->addWidget(plainLabel(tr("Group by") + ' ', "faint"));
    bar->addWidget(m_levelChoice);
    bar->addAction(rangeSwitch(m_document, this));
    bar->addSeparator();
    bar->addWidget(m_search);
    return bar;
}

void TreePanel::offerLevels() {
    m_levelChoice->setAccessibleName(tr("Levels"));
    m_levelChoice->setToolTip(tr("Choose levels, or type any of these in any order: range, module, layer, operator, "
                                 "shape, python, class, kernel, pass"));
    m_levelChoice->setEditable(true);
    m_levelChoice->setCompleter(nullptr);
    m_levelChoice->setInsertPolicy(QComboBox::NoInsert);
    m_levelChoice->setMinimumContentsLength(22);
    QStringList choices{levelsText(m_levels)};
    if (m_levels.front() == operators::Level::Module) {
        choices << "layer, operator, shape"
                << "pass, module"
                << "python, operator";
    }
    if (m_levels.back() == operators::Level::Shape) {
        choices << "operator, shape"
                << "operator, shape, kernel"
                << "range, operator"
                << "class, operator";
    }
    choices << "range, kernel"
            << "class, kernel"
            << "kernel, range";
    choices.removeDuplicates();
    m_levelChoice->addItems(choices);
    connect(m_levelChoice, &QComboBox::activated, this, &TreePanel::takeLevels);
    connect(m_levelChoice->lineEdit(), &QLineEdit::returnPressed, this, &TreePanel::takeLevels);
}

void TreePanel::takeLevels() {
    try {
        const operators::Levels levels = operators::parseLevels(m_levelChoice->currentText().toStdString());
        markInvalid(*m_levelChoice->lineEdit(), false);
        if (std::exchange(m_levels, levels) != levels) {
            refresh();
        }
    } catch (const Error& error) {
        markInvalid(*m_levelChoice->lineEdit(), true);
        QToolTip::showText(m_levelChoice->mapToGlobal(m_levelChoice->rect().bottomLeft()), asTooltip(error.what()));
    }
}

void TreePanel::showEvent(QShowEvent* /*event*/) {
    if (m_isStale) {
        refresh();
    }
}

void TreePanel::refresh() {
    m_isStale = !isVisible();
    if (m_isStale) {
        return;
    }
    m_levelChoice->setEnabled(m_view != View::Roofline);
    m_search->setEnabled(m_view != View::Roofline);
    const std::optional<TimeSpan> stretch = m_document.followedRange();
    const operators::Levels levels =
        m_view == View::Roofline ? operators::Levels{operators::Level::Operator, operators::Level::Shape} : m_levels;
    m_reader.replace(
        [stretch, levels, known = stretch == m_stretch ? m_shown.profile : nullptr](SessionReader& reader) {
            ShownTree shown{known};
            if (!known) {
                shown.profile = std::make_shared<const operators::WorkProfile>(
                    profileWork(reader, operators::Part::of(reader, {.time = stretch}), cancelledWith(reader)));
            }
            shown.tree = std::make_shared<const operators::WorkTree>(withoutRepeats(treeOf(*shown.profile, levels)));
            return shown;
        },
        [this, stretch](ShownTree shown) {
            m_stretch = stretch;
            showTree(std::move(shown));
        });
}

void TreePanel::showTree(ShownTree shown) {
    m_shown = std::move(shown);
    QWidget* page = m_placeholder;
    m_placeholder->explain(m_view == View::Roofline
                               ? tr("The FLOPs and bytes of this GPU work are not known. They come from the shapes and "
                                    "types of operators: "
                                    "use 'record --pytorch', or torch.profiler's record_shapes=True.")
                               : tr("There are no events to group by these levels here."));
    if (m_view == View::Roofline) {
        page = m_roofline->plot(m_shown) ? m_roofline : page;
    } else if (m_view == View::Flames && !m_shown.tree->root().children.empty()) {
        m_flames->showTree(m_shown);
        page = m_flames;
    } else if (!m_shown.tree->root().children.empty()) {
        m_table->showTree(m_shown);
        page = m_table;
    }
    m_pages->setCurrentWidget(page);
    setFocusProxy(page);
    search();
    markChoice();
}

void TreePanel::markChoice() {
    const std::size_t node = m_chosen == 0 ? 0 : m_shown.counterpartOf(m_chosenIn, m_chosen);
    if (node == 0) {
        describeAll();
        return;
    }
    switch (m_view) {
    case View::Table: m_table->mark(node); break;
    case View::Flames: m_flames->mark(node); break;
    case View::Roofline: m_roofline->mark(node); break;
    }
    describe(node);
}

void TreePanel::search() {
    m_view == View::Flames ? m_flames->search(m_search->text()) : m_table->search(m_search->text());
}

void TreePanel::describeAll() {
    const operators::WorkProfile& profile = *m_shown.profile;
    m_details->begin();
    m_details->addTitle(m_stretch ? tr("The selected range") : tr("The whole run"),
                        tr("Click a row to highlight its events. Double-click to go to the longest one."));
    const std::string peaks = describePeaks(profile);
    for (const std::string& text : {describeMissing(*m_shown.tree), describeUtilisation(profile),
                                    peaks.empty() ? "" : "The GPU's peak rates: " + peaks, describeReplays(profile)}) {
        if (!text.empty()) {
            m_details->addParagraph(oneLine(text));
        }
    }
    m_details->finish();
    m_source->hide();
}

void TreePanel::describe(std::size_t node) {
    const operators::TreeNode& own = m_shown.node(node);
    const Catalog& catalog = m_document.catalog();
    const bool isShape = own.level == operators::Level::Shape && own.parent != 0;
    m_details->begin();
    m_details->addTitle(oneLine(titleOf(isShape ? m_shown.node(own.parent) : own, catalog)),
                        isShape ? oneLine(titleOf(own, catalog)) : QString());
    if (const std::string limit = describeLimit(own); !limit.empty()) {
        m_details->addParagraph(qs(limit));
    }
    QStringList fused;
    std::ranges::transform(fusedInto(own, catalog), std::back_inserter(fused),
                           [](const std::string& name) { return oneLine(name); });
    m_details->addFact(tr("Fused operators"), fused.join(", "));
    m_details->addFact(tr("Line"), oneLine(operators::lineOf(own.place)));
    m_details->addFact(tr("GPU time"), own.gpuNs > 0 ? durationText(own.gpuNs) : QString());
    m_details->addFact(tr("Main kernel"), own.mainKernel ? oneLine(catalog.name(*own.mainKernel).brief) : QString(),
                       [this, node] { choose(node, Reveal::Yes); });
    m_details->finish();
    m_source->setVisible(m_source->showFrame(own.place, {}));
}

void TreePanel::choose(std::size_t node, Reveal reveal) {
    m_chosenIn = m_shown;
    m_chosen = node;
    m_lighter.replace(
        [stretch = m_stretch, levels = m_shown.tree->levels, path = m_shown.tree->pathOf(node)](SessionReader& reader) {
            return eventsOfRow(reader, operators::Part::of(reader, {.time = stretch}), levels, path,
                               cancelledWith(reader));
        },
        [this, reveal](const operators::RowEvents& events) {
            std::vector<bottlenecks::Highlight> highlights;
            highlights.reserve(events.spans.size());
            for (const auto& [track, spans] : events.spans) {
                highlights.push_back({track, spans.spans()});
            }
            const QScopedValueRollback lighting(m_isLighting, true);
            m_document.setHighlight({});
            if (Explainer* explainer = m_document.explainer()) {
                explainer->setHighlights(std::move(highlights));
            }
            if (events.longest) {
                m_document.selectEvent(*events.longest, reveal);
            }
        });
    // A link in the details that leads here must outlive its click.
    if (reveal == Reveal::No) {
        describe(node);
    }
}

} // namespace wg::ui
