#include "ui/findings/path_panel.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/output/report/analysis_report.h"
#include "ui/common/event_colours.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"
#include "ui/findings/iteration_chart.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSlider>
#include <QSplitter>
#include <QTableView>

#include <ranges>

namespace wg::ui {
namespace {

constexpr int kNameRole = Qt::UserRole;
constexpr std::size_t kMostRows = 500;

/// A label cannot wrap inside a word, so the name must fit on one of its lines.
QString fitted(const Name& name, const QLabel& label) {
    return label.fontMetrics().elidedText(oneLine(name.brief), Qt::ElideMiddle, label.width() / 3);
}

} // namespace

PathPanel::PathPanel(Document& document)
    : m_document(document), m_model(0, 3), m_table(new QTableView), m_slider(new QSlider(Qt::Horizontal)),
      m_prediction(plainLabel()), m_iterations(new IterationChart), m_placeholder(new Placeholder),
      m_highlight(addAction(tr("Highlight the Critical Path"))) {
    m_model.setHorizontalHeaderLabels({tr("Name"), tr("On the path"), tr("Share")});
    for (int column = 0; column < m_model.columnCount(); ++column) {
        m_model.setHeaderData(column, Qt::Horizontal,
                              QVariant::fromValue((column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter),
                              Qt::TextAlignmentRole);
    }
    m_table->setAccessibleName(tr("Critical path"));
    m_table->setModel(&m_model);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setIconSize({10, 10});
    setUpTable(*m_table);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_highlight->setIconText(tr("Highlight on the Timeline"));
    m_highlight->setCheckable(true);
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(splitterOf(Qt::Horizontal, {{m_table, 62}, {m_iterations, 38}}), 1);
    layout->addWidget(makeWhatIf());
    addWidget(m_placeholder);
    addWidget(page);
    setFocusProxy(m_table);

    Explainer& explainer = *document.explainer();
    connect(&explainer, &Explainer::changed, this, &PathPanel::refresh);
    connect(&Theme::current(), &Theme::changed, this, &PathPanel::refresh);
    connect(&explainer, &Explainer::highlightsChanged, this, [this, &explainer] {
        m_highlight->setChecked(!explainer.highlights().empty() && explainer.shown() != nullptr &&
                                explainer.highlights() == explainer.shown()->criticalPath.highlights);
    });
    connect(m_highlight, &QAction::triggered, this, [this, &explainer](bool isOn) {
        m_document.setHighlight({});
        explainer.setHighlights(isOn ? explainer.shown()->criticalPath.highlights
                                     : std::vector<bottlenecks::Highlight>());
    });
    connect(m_iterations, &IterationChart::iterationChosen, &document, &Document::revealRange);
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const QVariant name = index.siblingAtColumn(0).data(kNameRole); name.isValid()) {
            Q_EMIT m_document.listingRequested(static_cast<NameId>(name.toUInt()));
        }
    });
    connect(m_slider, &QSlider::valueChanged, this, &PathPanel::predict);
    // Not the current row, which merely getting the focus sets.
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& added) {
                if (const QVariant name = added.indexes().value(0).siblingAtColumn(0).data(kNameRole); name.isValid()) {
                    m_document.selectName(static_cast<NameId>(name.toUInt()));
                }
            });
    // Any name can be tried, on the path or not.
    connect(&document, &Document::focusedNameChanged, this, [this] { choose(*m_document.focusedName()); });
    refresh();
}

QWidget* PathPanel::makeWhatIf() {
    m_slider->setAccessibleName(tr("What if"));
    m_slider->setToolTip(
        tr("How long the selected kernel, copy, call or range would take, in percent of its time now"));
    m_slider->setRange(0, 200);
    m_slider->setSingleStep(5);
    m_slider->setPageStep(25);
    m_slider->setValue(50);
    m_slider->setFixedWidth(fontMetrics().horizontalAdvance('0') * 16);
    m_prediction->setAccessibleName(tr("Prediction"));
    m_prediction->setWordWrap(true);
    m_prediction->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_prediction->setMinimumHeight(fontMetrics().height() * 2);
    auto* strip = new QFrame;
    strip->setProperty("role", "footer");
    auto* layout = new QHBoxLayout(strip);
    layout->setContentsMargins(8, 0, 4, 0);
    layout->setSpacing(8);
    layout->addWidget(headingLabel(tr("What if"), 1));
    layout->addWidget(m_slider);
    layout->addWidget(m_prediction, 1);
    return strip;
}

void PathPanel::refresh() {
    const Explainer& explainer = *m_document.explainer();
    const bool isDone = explainer.state() == Explainer::State::Done;
    m_highlight->setEnabled(isDone);
    setCurrentIndex(isDone ? 1 : 0);
    if (isDone) {
        fill(*explainer.shown());
        m_iterations->plot(explainer.analysis()->iterations);
        m_iterations->setVisible(explainer.analysis()->iterations.count > 1);
    } else {
        m_placeholder->explain(explainer.state() == Explainer::State::Failed ? explainer.failure() : tr("Analysing…"));
    }
}

void PathPanel::fill(const bottlenecks::Analysis& analysis) {
    // Filling again would lose the chosen row.
    if (m_model.rowCount() > 0 && m_filledFor == analysis.focus.span) {
        return;
    }
    m_filledFor = analysis.focus.span;
    {
        // Taking rows away moves the current one, which is no choice of the user's.
        const QSignalBlocker quiet(m_table->selectionModel());
        m_table->selectionModel()->clear();
        m_model.setRowCount(0);
    }
    // The path also runs through what was not recorded, which the findings' shares leave out.
    const bottlenecks::Focus& focus = analysis.focus;
    m_model.setHeaderData(2, Qt::Horizontal,
                          bottlenecks::nameOfRecorded(focus) != bottlenecks::nameOf(focus)
                              ? tr("Of all %1").arg(durationText(focus.ns))
                              : tr("Of %1").arg(qs(bottlenecks::nameOf(focus))));
    const Catalog& catalog = m_document.catalog();
    const std::vector<bottlenecks::NamedTime> names = bottlenecks::withinFocus(analysis.criticalPath.byName);
    for (const bottlenecks::NamedTime& each : names | std::views::take(kMostRows)) {
        const QList<QStandardItem*> cells{
            new QStandardItem(oneLine(bottlenecks::titleOnPath(analysis, catalog, each.name))),
            new QStandardItem(durationText(each.focusNs)),
            new QStandardItem(shareText(shareOf(each.focusNs, analysis.focus.ns)))};
        if (each.name) {
            cells[0]->setData(static_cast<uint>(*each.name), kNameRole);
            cells[0]->setData(QColor(colourOf(catalog.name(*each.name))), Qt::DecorationRole);
            cells[0]->setToolTip(asTooltip(oneLine(catalog.name(*each.name).full)));
        }
        cells[1]->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        cells[2]->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        m_model.appendRow(cells);
    }
    m_slider->setEnabled(m_name.has_value());
    m_prediction->setText(tr("Select a kernel, copy, call or range to see what making it faster would gain."));
}

void PathPanel::choose(NameId name) {
    if (bottlenecks::isInGraph(m_document.catalog().name(name))) {
        m_name = name;
        m_slider->setEnabled(true);
        m_prediction->setText(tr("Move the slider to see how long the run would take if %1 were faster.")
                                  .arg(fitted(m_document.catalog().name(name), *m_prediction)));
        // A large graph is built only for someone who asks.
        if (isVisible() && m_document.session().index.events < bottlenecks::kKeptFromEvents) {
            predict();
        }
    }
}

void PathPanel::predict() {
    Explainer& explainer = *m_document.explainer();
    const bottlenecks::WhatIf change{
        {*m_name}, m_slider->value() / 100.0, fitted(m_document.catalog().name(*m_name), *m_prediction).toStdString()};
    if (m_document.session().index.events >= bottlenecks::kKeptFromEvents) {
        m_prediction->setText(tr("Predicting the run with it at %1% of its time…").arg(m_slider->value()));
    }
    explainer.predict(change, [this, &explainer](const bottlenecks::Prediction& prediction) {
        m_prediction->setText(oneLine(wg::describe(prediction, *explainer.shown())));
    });
}

} // namespace wg::ui
