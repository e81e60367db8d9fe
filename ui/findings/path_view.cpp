#include "ui/findings/path_view.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/output/report/analysis_report.h"
#include "ui/common/event_colours.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/explainer.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSlider>
#include <QTableView>

#include <ranges>

namespace wg::ui {
namespace {

constexpr int kNameRole = Qt::UserRole;
constexpr std::size_t kMostRows = 500;

/// A label cannot wrap inside a word, so the name must fit on one of its lines.
QString fitted(const Name& name, const QLabel& label) {
    return label.fontMetrics().elidedText(oneLine(name.brief), Qt::ElideMiddle, label.width() * 4 / 5);
}

} // namespace

PathView::PathView(Document& document)
    : m_document(document), m_model(0, 3), m_table(new QTableView), m_slider(new QSlider(Qt::Horizontal)),
      m_prediction(plainLabel()) {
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
    m_slider->setAccessibleName(tr("What if"));
    m_slider->setToolTip(tr("The share of its time that the chosen kernel, copy, call or range would take"));
    m_slider->setRange(0, 200);
    m_slider->setSingleStep(5);
    m_slider->setPageStep(25);
    m_slider->setValue(50);
    m_slider->setFixedWidth(fontMetrics().horizontalAdvance('0') * 14);
    m_prediction->setAccessibleName(tr("Prediction"));
    m_prediction->setWordWrap(true);
    m_prediction->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_prediction->setMinimumHeight(fontMetrics().height() * 2);
    auto* whatIf = new QHBoxLayout;
    whatIf->setContentsMargins(8, 2, 4, 2);
    whatIf->setSpacing(8);
    whatIf->addWidget(m_slider);
    whatIf->addWidget(m_prediction, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_table, 1);
    layout->addLayout(whatIf);

    connect(m_slider, &QSlider::valueChanged, this, &PathView::predict);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (const QVariant name = index.siblingAtColumn(0).data(kNameRole); name.isValid()) {
            m_document.selectName(static_cast<NameId>(name.toUInt()));
        }
    });
    // Any name can be tried, on the path or not.
    connect(&document, &Document::focusedNameChanged, this, [this] { choose(*m_document.focusedName()); });
}

void PathView::fill(const bottlenecks::Analysis& analysis) {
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
    const Catalog& catalog = m_document.catalog();
    const std::vector<bottlenecks::NamedTime> names = bottlenecks::withinFocus(analysis.criticalPath.byName);
    for (const bottlenecks::NamedTime& each : names | std::views::take(kMostRows)) {
        const QList<QStandardItem*> cells{
            new QStandardItem(oneLine(bottlenecks::titleOf(analysis, catalog, each.name))),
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

void PathView::choose(NameId name) {
    if (bottlenecks::isInGraph(m_document.catalog().name(name))) {
        m_name = name;
        m_slider->setEnabled(true);
        m_prediction->setText(tr("Move the slider to predict the run with %1 faster.")
                                  .arg(fitted(m_document.catalog().name(name), *m_prediction)));
        // A large graph is built only for someone who asks.
        if (isVisible() && m_document.session().index.events < bottlenecks::kKeptFromEvents) {
            predict();
        }
    }
}

void PathView::predict() {
    Explainer& explainer = *m_document.explainer();
    const bottlenecks::WhatIf change{
        {*m_name}, m_slider->value() / 100.0, fitted(m_document.catalog().name(*m_name), *m_prediction).toStdString()};
    if (m_document.session().index.events >= bottlenecks::kKeptFromEvents) {
        m_prediction->setText(tr("Replaying at %1%…").arg(m_slider->value()));
    }
    explainer.predict(change, [this, change, &explainer](Estimate wall) {
        m_prediction->setText(oneLine(describe(Prediction{{change}, wall}, *explainer.shown())));
    });
}

} // namespace wg::ui
