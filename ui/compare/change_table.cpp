#include "ui/compare/change_table.h"

#include "ui/common/table_terms.h"
#include "ui/common/widgets.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QToolBar>

namespace wg::ui {
namespace {

/// In digits, by column. The name takes what is left, and at least this.
constexpr std::array<int, ChangeModel::ColumnCount> kColumnWidths{30, 24, 11, 12, 9, 20, 11, 11, 15, 21, 12, 14};

std::optional<SummaryGroup> groupAt(qsizetype position) {
    return position < std::ssize(kSummaryGroups) ? std::optional(static_cast<SummaryGroup>(position)) : std::nullopt;
}

} // namespace

ChangeTable::ChangeTable()
    : m_groups(new QActionGroup(this)), m_filter(filterField(tr("Filter by name"))), m_table(new QTableView) {
    for (qsizetype position = 0; position <= std::ssize(kSummaryGroups); ++position) {
        const std::optional<SummaryGroup> group = groupAt(position);
        QAction* action = m_groups->addAction(group ? tabTitleOf(*group) : tr("Metrics"));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, [this, group] {
            m_group = group;
            refresh();
            selectPosition(0);
        });
    }
    QToolBar* bar = panelToolBar();
    bar->addActions(m_groups->actions());
    bar->addSeparator();
    bar->addWidget(m_filter);
    m_table->setAccessibleName(tr("Changes"));
    m_table->setModel(&m_model);
    setUpTable(*m_table);
    m_table->setIconSize({10, 10});
    m_table->horizontalHeader()->setSortIndicator(ChangeModel::Delta, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addWidget(m_table);
    setFocusProxy(m_table);

    connect(m_filter, &QLineEdit::textChanged, this, &ChangeTable::refresh);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, &ChangeTable::selectionChanged);
    connect(&m_model, &ChangeModel::modelReset, this, &ChangeTable::selectionChanged);
    connect(m_table, &QTableView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT rowActivated(m_model.rowAt(index.row())); });
}

void ChangeTable::setComparison(const Comparison& comparison) {
    // With one kernel, its metrics are all that the verdict has not said.
    if (std::exchange(m_comparison, &comparison) == nullptr && comparison.rows.size() == 1) {
        m_group.reset();
    }
    const QList<QAction*> actions = m_groups->actions();
    for (qsizetype position = 0; position < actions.size(); ++position) {
        const std::optional<SummaryGroup> group = groupAt(position);
        actions[position]->setVisible(std::ranges::any_of(comparison.rows, [&](const ChangeRow& row) {
            return group ? row.group() == group : !row.metrics.empty();
        }));
    }
    const auto isShown = [&](QAction* action) {
        return action->isVisible() && groupAt(actions.indexOf(action)) == m_group;
    };
    if (const auto first = std::ranges::find_if(actions, &QAction::isVisible);
        first != actions.end() && std::ranges::none_of(actions, isShown)) {
        m_group = groupAt(first - actions.begin());
    }
    refresh();
    selectPosition(0);
}

void ChangeTable::refresh() {
    m_groups->actions().at(m_group ? static_cast<qsizetype>(*m_group) : std::ssize(kSummaryGroups))->setChecked(true);
    m_model.setRows(*m_comparison, m_group, m_filter->text().toStdString());
    fitColumns();
}

void ChangeTable::fitColumns() {
    const int digitPx = fontMetrics().horizontalAdvance('0');
    const int leastTitlePx = digitPx * kColumnWidths.front();
    int freePx = m_table->width() - 2 * digitPx;
    bool isFull = false;
    for (int column = ChangeModel::Kernel; column < ChangeModel::ColumnCount; ++column) {
        m_table->setColumnHidden(column, false);
        if (m_group || column == ChangeModel::Kernel) {
            m_table->setColumnWidth(column, std::max(digitPx * kColumnWidths.at(static_cast<std::size_t>(column)),
                                                     m_table->horizontalHeader()->sectionSizeHint(column)));
        } else {
            m_table->resizeColumnToContents(column);
        }
        // The details beside the table give a row's figures from the totals on, so those go where they would be cut
        // off.
        const int neededPx = m_table->columnWidth(column) * (column == ChangeModel::Base ? 2 : 1);
        isFull = isFull || (m_group && column >= ChangeModel::Base && freePx - neededPx < leastTitlePx);
        m_table->setColumnHidden(column, isFull || !isWanted(column));
        freePx -= m_table->columnWidth(column);
    }
    m_table->setColumnWidth(ChangeModel::Title, std::max(freePx, leastTitlePx));
}

bool ChangeTable::isWanted(int column) const {
    if (column == ChangeModel::Kernel) {
        return !m_group && m_comparison != nullptr &&
               std::ranges::count_if(m_comparison->rows, [](const ChangeRow& row) { return !row.metrics.empty(); }) > 1;
    }
    return m_group || (column < ChangeModel::Calls && (column != ChangeModel::Spread || m_comparison->usesRepeats));
}

void ChangeTable::resizeEvent(QResizeEvent* /*event*/) {
    fitColumns();
}

void ChangeTable::selectRow(std::size_t row) {
    if (!m_model.positionOf(row)) {
        m_group = m_comparison->rows.at(row).group();
        m_filter->clear();
        refresh();
    }
    selectPosition(*m_model.positionOf(row));
}

void ChangeTable::selectPosition(int position) {
    // QTableView::selectRow would extend the selection while a shortcut's Ctrl or Shift is down.
    m_table->selectionModel()->setCurrentIndex(m_model.index(position, 0),
                                               QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

std::vector<std::size_t> ChangeTable::selectedRows() const {
    std::vector<std::size_t> rows;
    for (const QModelIndex& index : m_table->selectionModel()->selectedRows()) {
        rows.push_back(m_model.rowAt(index.row()));
    }
    return rows;
}

} // namespace wg::ui
