#include "ui/panels/summary_panel.h"

#include "core/output/report/summary_report.h"
#include "ui/common/table_terms.h"
#include "ui/common/theme.h"
#include "ui/document/file_writing.h"
#include "ui/kernel/collect_action.h"
#include "ui/panels/range_switch.h"

#include <QActionGroup>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStackedLayout>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolBar>

namespace wg::ui {
namespace {

class ShareDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(8, 0, -option.fontMetrics.horizontalAdvance("100.0%") - 10, 0);
        bar.setWidth(bar.width() * index.data(SummaryModel::kShareRole).toDouble());
        painter->fillRect(QRectF(bar.left(), bar.center().y() - 3, bar.width(), 6),
                          blend(Theme::colours().base, Theme::colours().accent, 0.7F));
    }
};

} // namespace

SummaryPanel::SummaryPanel(Document& document)
    : m_document(document), m_model(document.catalog()), m_groups(new QActionGroup(this)),
      m_filter(filterField(tr("Filter by name"))), m_table(new QTableView), m_placeholder(new Placeholder),
      m_pages(new QStackedLayout) {
    m_table->setAccessibleName(tr("Summary"));
    m_table->setModel(&m_model);
    setUpTable(*m_table);
    m_table->addAction(collectAction(document, this));
    setUpColumns();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addLayout(m_pages);
    m_pages->addWidget(m_table);
    m_pages->addWidget(m_placeholder);
    setFocusProxy(m_table);

    connect(m_filter, &QLineEdit::textChanged, this, &SummaryPanel::refresh);
    connect(&document, &Document::followedRangeChanged, this, &SummaryPanel::refresh);
    connect(&document, &Document::rangeSummaryChanged, this, &SummaryPanel::refresh);
    connect(&m_model, &SummaryModel::modelReset, this, &SummaryPanel::markFocusedRow);
    connect(&document, &Document::selectionChanged, this, &SummaryPanel::followDocument);
    connect(&document, &Document::highlightChanged, this, &SummaryPanel::markFocusedRow);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!m_isFollowing && m_table->selectionModel()->hasSelection() && m_table->currentIndex().isValid()) {
            const QScopedValueRollback guard(m_isFollowing, true);
            m_document.selectName(m_model.row(m_table->currentIndex().row()).name);
        }
    });
    connect(m_table, &QTableView::clicked, this, &SummaryPanel::onClicked);
    connect(m_table, &QTableView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT m_document.listingRequested(m_model.row(index.row()).name); });
    for (const SummaryGroup group :
         {SummaryGroup::Ranges, SummaryGroup::Operators, SummaryGroup::Api, SummaryGroup::Gpu}) {
        m_group = document.summary().rows(group).empty() ? m_group : group;
    }
    refresh();
}

QToolBar* SummaryPanel::makeToolBar() {
    for (const SummaryGroup group : kSummaryGroups) {
        QAction* action = m_groups->addAction(tabTitleOf(group));
        action->setCheckable(true);
        action->setVisible((group <= SummaryGroup::Ranges && m_document.session().hasTimeline()) ||
                           !m_document.summary().rows(group).empty());
        connect(action, &QAction::triggered, this, [this, group] {
            m_group = group;
            refresh();
        });
    }
    QToolBar* bar = panelToolBar();
    bar->addActions(m_groups->actions());
    bar->addSeparator();
    bar->addWidget(m_filter);
    bar->addAction(rangeSwitch(m_document, this));
    m_export = addCsvExport(*m_table, m_document, [this]() -> CsvJob {
        return [rows = m_model.rows()](std::ostream& out, SessionReader& reader, const Progress&) {
            writeSummaryCsv(out, reader.session().catalog, rows);
        };
    });
    bar->addAction(m_export);
    addAction(m_export);
    return bar;
}

void SummaryPanel::setUpColumns() {
    QHeaderView* header = m_table->horizontalHeader();
    const int digitPx = fontMetrics().horizontalAdvance('0');
    header->setDefaultSectionSize(digitPx * 11);
    header->resizeSection(SummaryModel::Size, digitPx * 13);
    header->resizeSection(SummaryModel::Share, digitPx * 15);
    header->setSectionResizeMode(SummaryModel::Title, QHeaderView::Stretch);
    header->setSortIndicator(SummaryModel::Total, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    m_table->setIconSize({10, 10});
    m_table->setItemDelegateForColumn(SummaryModel::Share, new ShareDelegate(this));
}

void SummaryPanel::refresh() {
    m_groups->actions().at(static_cast<int>(m_group))->setChecked(true);
    const bool isInRange = m_document.followedRange() && m_document.rangeSummary();
    const Summary& summary = isInRange ? m_document.rangeSummary()->summary : m_document.summary();
    for (const int column : {SummaryModel::GpuTime, SummaryModel::Kernels}) {
        m_table->setColumnHidden(column, !launchesWork(m_group) || isInRange || !m_document.session().index.gpuSpan);
    }
    m_model.setRows(summary, m_group, m_filter->text().toStdString());
    m_table->setColumnHidden(SummaryModel::Size,
                             m_group != SummaryGroup::Gpu && m_group != SummaryGroup::UnifiedMemory);
    m_table->setColumnHidden(SummaryModel::Self, m_group != SummaryGroup::Operators || isInRange);
    m_pages->setCurrentIndex(m_model.rowCount() > 0 ? 0 : 1);
    m_export->setEnabled(m_model.hasSpread());
    if (!summary.rows(m_group).empty()) {
        m_placeholder->explain(tr("No name contains this text."), tr("Clear Filter"), [this] { m_filter->clear(); });
    } else if (!m_document.summary().rows(m_group).empty()) {
        m_placeholder->explain(tr("The selected range has no events of this kind."), tr("Show the Whole Session"),
                               [this] { m_document.setFollowsRange(false); });
    } else {
        const QString noGpuWork = m_document.session().catalog.mayHideGpuWork()
                                      ? tr("No kernels were recognised. The GPU's rows are under Ranges.")
                                      : tr("This session has no kernels, copies or memsets.");
        m_placeholder->explain(m_group == SummaryGroup::Gpu ? noGpuWork
                               : m_group == SummaryGroup::Api
                                   ? tr("This session has no CUDA API calls.")
                                   : tr("This session has no ranges. Mark the phases of your program with "
                                        "nvtxRangePush and nvtxRangePop."));
    }
}

void SummaryPanel::followDocument() {
    const std::optional<EventDetails>& selection = m_document.selection();
    if (const auto group = selection ? summaryGroupOf(selection->event.kind) : std::nullopt;
        group && group != m_group) {
        m_group = *group;
        refresh();
    }
    markFocusedRow();
}

void SummaryPanel::markFocusedRow() {
    if (m_isFollowing) {
        return;
    }
    const QScopedValueRollback guard(m_isFollowing, true);
    const std::optional<NameId> name = m_document.focusedName();
    const std::vector<bool>& highlight = m_document.highlight().names;
    const bool isChosen = name && (m_document.selection() || (!highlight.empty() && highlight[indexOf(*name)]));
    if (const std::optional<int> position = isChosen ? m_model.positionOf(*name) : std::nullopt) {
        m_table->setCurrentIndex(m_model.index(*position, std::max(m_table->currentIndex().column(), 0)));
    } else {
        m_table->clearSelection();
    }
}

void SummaryPanel::onClicked(const QModelIndex& index) {
    const SummaryRow row = m_model.row(index.row());
    if (m_model.hasSpread() && (index.column() == SummaryModel::Min || index.column() == SummaryModel::Max)) {
        m_document.selectEvent(index.column() == SummaryModel::Min ? row.shortest : row.longest, Reveal::Yes);
    } else if (m_table->selectionModel()->selectedRows().size() == 1) {
        m_document.selectName(row.name);
    }
}

} // namespace wg::ui
