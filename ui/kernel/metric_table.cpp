#include "ui/kernel/metric_table.h"

#include "core/analysis/compare/wording.h"
#include "core/analysis/kernel/quantity.h"
#include "core/model/metric_catalogue.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>

namespace wg::ui {
namespace {

constexpr int kSearchedRole = Qt::UserRole;
constexpr int kChangeColumn = 2;
constexpr int kMostShownRows = 16;

} // namespace

MetricTable::MetricTable() : m_model(0, 3), m_table(new QTableView) {
    m_model.setHorizontalHeaderLabels({tr("Metric"), tr("Value"), tr("Change")});
    m_model.setHeaderData(0, Qt::Horizontal, int{Qt::AlignLeft | Qt::AlignVCenter}, Qt::TextAlignmentRole);
    m_model.setHeaderData(1, Qt::Horizontal, int{Qt::AlignRight | Qt::AlignVCenter}, Qt::TextAlignmentRole);
    m_model.setHeaderData(kChangeColumn, Qt::Horizontal, int{Qt::AlignRight | Qt::AlignVCenter}, Qt::TextAlignmentRole);
    m_filtered.setSourceModel(&m_model);
    m_filtered.setFilterRole(kSearchedRole);
    m_filtered.setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_table->setAccessibleName(tr("Metrics"));
    m_table->setModel(&m_filtered);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    setUpTable(*m_table);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_table->horizontalHeader()->resizeSection(1, fontMetrics().horizontalAdvance('0') * 16);
    m_table->horizontalHeader()->resizeSection(kChangeColumn, fontMetrics().horizontalAdvance('0') * 9);
    QLineEdit* filter = filterField(tr("Filter by name or meaning"));
    filter->setMaximumWidth(QWIDGETSIZE_MAX);
    connect(filter, &QLineEdit::textChanged, &m_filtered, &QSortFilterProxyModel::setFilterFixedString);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(filter);
    layout->addWidget(m_table);
}

void MetricTable::setMetrics(const KernelMetrics& counters) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    m_model.setRowCount(0);
    for (const MetricStats& metric : counters.metrics) {
        const MetricInfo* known = catalogue.find(metric.metric);
        QString tooltip = oneLine(metric.metric) + '\n';
        if (known != nullptr && !known->labels.empty()) {
            tooltip += qs(known->labels.front()) + ": ";
        }
        tooltip += oneLine(catalogue.meaningOf(metric.metric)) + '.';
        auto* name = new QStandardItem(oneLine(metric.metric));
        name->setData(tooltip, kSearchedRole);
        if (metric.min != metric.max) {
            tooltip += '\n' + tr("From %1 to %2")
                                  .arg(oneLine(formatQuantity(metric.min, metric.unit)),
                                       oneLine(formatQuantity(metric.max, metric.unit)));
        }
        auto* value = new QStandardItem(oneLine(formatQuantity(metric.value, metric.unit)));
        value->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        name->setToolTip(asTooltip(tooltip));
        value->setToolTip(name->toolTip());
        m_model.appendRow({name, value});
    }
    m_table->setFixedHeight(m_table->horizontalHeader()->sizeHint().height() + 2 +
                            m_table->verticalHeader()->defaultSectionSize() *
                                std::min(m_model.rowCount(), kMostShownRows));
    showChanges();
}

void MetricTable::setChanges(const std::vector<MetricChange>& changes) {
    m_changes.clear();
    for (const MetricChange& change : changes) {
        m_changes[oneLine(change.metric)] = change;
    }
    showChanges();
}

void MetricTable::showChanges() {
    m_table->setColumnHidden(kChangeColumn, m_changes.empty());
    for (int row = 0; row < m_model.rowCount(); ++row) {
        auto* cell = new QStandardItem;
        if (const auto found = m_changes.find(m_model.item(row)->text()); found != m_changes.end()) {
            const MetricChange& change = found->second;
            cell->setText(qs(formatChange(change.share())));
            cell->setToolTip(asTooltip(tr("Baseline: %1").arg(oneLine(formatQuantity(change.base, change.unit)))));
            cell->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
            cell->setEnabled(change.isReal);
        }
        m_model.setItem(row, kChangeColumn, cell);
    }
}

} // namespace wg::ui
