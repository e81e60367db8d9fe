#include "ui/dialogs/metric_picker.h"

#include "core/model/metric_catalogue.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>

namespace wg::ui {
namespace {

constexpr int kSearchedRole = Qt::UserRole;

QString detailsOf(const MetricInfo& metric) {
    QStringList lines;
    if (!metric.unit.empty()) {
        lines << MetricPicker::tr("Unit: %1").arg(qs(metric.unit));
    }
    for (const std::string& label : metric.labels) {
        lines << MetricPicker::tr("Nsight Compute's label: %1").arg(qs(label));
    }
    for (const MetricFormula& formula : metric.formulas) {
        lines << MetricPicker::tr("On %1: %2").arg(qs(formula.chips), qs(formula.expression));
    }
    return (lines << qs(metric.note)).join('\n').trimmed();
}

} // namespace

MetricPicker::MetricPicker(Purpose purpose) : m_purpose(purpose) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    m_model.setHorizontalHeaderLabels({tr("Name"), tr("Meaning")});
    for (const MetricSet& set : catalogue.sets()) {
        QStandardItem* item = addRow(set.name, set.meaning, tr("A set of metrics."));
        QFont bold = font();
        bold.setBold(true);
        item->setFont(bold);
    }
    for (const MetricInfo& metric : catalogue.metrics()) {
        if (purpose == Purpose::Browse || metric.isCollectable()) {
            addRow(metric.name, metric.meaning, detailsOf(metric));
        }
    }
    m_filtered.setSourceModel(&m_model);
    m_filtered.setFilterRole(kSearchedRole);
    m_filtered.setFilterCaseSensitivity(Qt::CaseInsensitive);
    auto* table = new QTableView;
    table->setAccessibleName(tr("Catalogue of metrics"));
    table->setModel(&m_filtered);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    setUpTable(*table);
    table->setTextElideMode(Qt::ElideRight);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table->horizontalHeader()->resizeSection(0, fontMetrics().horizontalAdvance('0') * 36);
    table->horizontalHeader()->setStretchLastSection(true);

    QLineEdit* search =
        filterField(purpose == Purpose::Choose ? tr("Search, or type any counter's name and press Enter")
                                               : tr("Search by nvprof name, Nsight Compute name or meaning"));
    search->setMaximumWidth(QWIDGETSIZE_MAX);
    connect(search, &QLineEdit::textChanged, &m_filtered, &QSortFilterProxyModel::setFilterFixedString);
    if (purpose == Purpose::Choose) {
        // As an action, so that Enter here does not also start the run.
        QAction* add = search->QWidget::addAction({}, this, [this, search] {
            const std::string typed = search->text().trimmed().toStdString();
            if (looksLikeCounter(typed) || MetricCatalogue::instance().find(typed) != nullptr) {
                choose(typed);
            } else if (m_filtered.rowCount() == 1) {
                choose(m_filtered.index(0, 0).data().toString().toStdString());
            }
        });
        add->setShortcuts({Qt::Key_Return, Qt::Key_Enter});
        add->setShortcutContext(Qt::WidgetShortcut);
        add->setEnabled(false);
        connect(search, &QLineEdit::textChanged, add, [add](const QString& text) { add->setEnabled(!text.isEmpty()); });
    }
    connect(&m_model, &QStandardItemModel::itemChanged, this, &MetricPicker::changed);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(search);
    layout->addWidget(table);
    setFocusProxy(search);
}

QStandardItem* MetricPicker::addRow(const std::string& name, const std::string& meaning, const QString& details) {
    const QList<QStandardItem*> row{new QStandardItem(qs(name)), new QStandardItem(qs(meaning))};
    const QString everything = QString("%1\n%2.\n%3").arg(qs(name), qs(meaning), details).trimmed();
    for (QStandardItem* item : row) {
        item->setToolTip(asTooltip(everything));
    }
    row[0]->setData(everything, kSearchedRole);
    row[0]->setCheckable(m_purpose == Purpose::Choose);
    m_model.appendRow(row);
    return row[0];
}

std::vector<std::string> MetricPicker::chosen() const {
    std::vector<std::string> names;
    for (int row = 0; row < m_model.rowCount(); ++row) {
        if (m_model.item(row)->checkState() == Qt::Checked) {
            names.push_back(m_model.item(row)->text().toStdString());
        }
    }
    return names;
}

void MetricPicker::choose(const std::string& name) {
    const QList<QStandardItem*> listed = m_model.findItems(qs(name));
    (listed.isEmpty() ? addRow(name, MetricCatalogue::instance().meaningOf(name), {}) : listed.front())
        ->setCheckState(Qt::Checked);
}

} // namespace wg::ui
