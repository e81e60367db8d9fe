#include "ui/operators/memory_panel.h"

#include "core/analysis/operators/wording.h"
#include "core/output/report/memory_report.h"
#include "core/output/table/writer.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/document/file_writing.h"
#include "ui/operators/memory_chart.h"
#include "ui/panels/range_switch.h"
#include "ui/source/timed_source.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
#include <QStackedLayout>
#include <QTableView>
#include <QToolBar>

namespace wg::ui {

MemoryPanel::MemoryPanel(Document& document)
    : m_document(document), m_reader(document.makeReader()), m_poolChoice(new QComboBox), m_peak(plainLabel()),
      m_chart(new MemoryChart), m_table(new QTableView),
      m_source(new TimedSource(document.session(), tr("Source of the allocation"))), m_placeholder(new Placeholder),
      m_pages(new QStackedLayout(this)) {
    m_pages->addWidget(m_placeholder);
    m_pages->addWidget(makePage());
    m_placeholder->explain(operators::hasMemoryRecords(document.session())
                               ? tr("Reading the allocations…")
                               : tr("This session has no records of allocated memory.") + ' ' +
                                     qs(operators::kHowToGetMemory));
    setFocusProxy(m_table);
    connect(m_poolChoice, &QComboBox::activated, this, &MemoryPanel::showPool);
    connect(&Theme::current(), &Theme::changed, this, &MemoryPanel::showPool);
    connect(&document, &Document::followedRangeChanged, this, &MemoryPanel::refresh);
    connect(m_chart, &MemoryChart::momentChosen, this, &MemoryPanel::goTo);
    connect(m_chart, &MemoryChart::stretchChosen, &document, &Document::revealRange);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (m_table->selectionModel()->hasSelection()) {
            choose(m_table->currentIndex());
        }
    });
    addAction(addCsvExport(*m_table, document, [this] {
        return [shown = pool() != nullptr ? *pool() : operators::MemoryPool()](std::ostream& out, SessionReader&,
                                                                               const Progress&) {
            table::write(out, ReportFormat::Csv, holderColumns(shown), shown.atPeak);
        };
    }));
}

QWidget* MemoryPanel::makePage() {
    m_poolChoice->setAccessibleName(tr("Memory of"));
    m_poolChoice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_peak->setAccessibleName(tr("Peak"));
    m_peak->setContentsMargins(8, 0, 8, 0);
    m_peak->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_table->setAccessibleName(tr("Memory"));
    m_table->setModel(&m_holders);
    setUpTable(*m_table);
    m_table->setTextElideMode(Qt::ElideRight);
    QToolBar* bar = panelToolBar();
    bar->addWidget(m_poolChoice);
    bar->addAction(rangeSwitch(m_document, this));
    auto* top = new QHBoxLayout;
    top->addWidget(bar);
    top->addWidget(m_peak, 1);
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(
        splitterOf(Qt::Horizontal, {{m_chart, 32}, {splitterOf(Qt::Vertical, {{m_table, 60}, {m_source, 40}}), 68}}),
        1);
    m_source->hide();
    return page;
}

void MemoryPanel::showEvent(QShowEvent* /*event*/) {
    if (m_isStale) {
        refresh();
    }
}

void MemoryPanel::refresh() {
    m_isStale = !isVisible();
    if (m_isStale || !operators::hasMemoryRecords(m_document.session())) {
        return;
    }
    m_reader.replace(
        [part = m_document.followedRange().value_or(TimeSpan{0, kMaxSessionNs})](SessionReader& reader) {
            return operators::profileMemory(reader, SpanSet::of({part}), cancelledWith(reader));
        },
        [this](std::vector<operators::MemoryPool> pools) { listPools(std::move(pools)); });
}

void MemoryPanel::listPools(std::vector<operators::MemoryPool> pools) {
    m_pools = std::move(pools);
    const QString chosen = m_poolChoice->currentText();
    m_poolChoice->clear();
    for (const operators::MemoryPool& each : m_pools) {
        m_poolChoice->addItem(qs(titleOf(each, m_document.catalog())));
    }
    m_poolChoice->setCurrentIndex(std::max(m_poolChoice->findText(chosen), 0));
    m_placeholder->explain(tr("No allocation was recorded up to the end of the selected range."));
    m_pages->setCurrentIndex(m_pools.empty() ? 0 : 1);
    showPool();
}

const operators::MemoryPool* MemoryPanel::pool() const {
    return m_pools.empty() ? nullptr : &m_pools.at(static_cast<std::size_t>(m_poolChoice->currentIndex()));
}

void MemoryPanel::showPool() {
    const operators::MemoryPool* shown = pool();
    if (shown == nullptr) {
        return;
    }
    m_peak->setText(tr("Peak: %1").arg(qs(describePeak(*shown))));
    m_peak->setToolTip(asTooltip(m_peak->text()));
    m_chart->plot(*shown, m_document.followedRange());
    m_holders.showTable(table::without(holderColumns(*shown), {"blocks"}), shown->atPeak);
    m_table->resizeColumnsToContents();
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_source->hide();
}

void MemoryPanel::choose(const QModelIndex& row) {
    const operators::MemoryHolder& holder = m_holders.row(row.row());
    m_source->setVisible(m_source->showFrame(holder.place, {}));
    if (holder.latestNs) {
        goTo(*holder.latestNs);
    }
}

void MemoryPanel::goTo(std::int64_t ns) {
    Q_EMIT m_document.rangeRevealRequested({ns, ns});
    m_document.selectFound(
        [ns, process = pool()->process](SessionReader& reader) {
            const Catalog& catalog = reader.session().catalog;
            std::optional<EventId> innermost;
            forEachAllowed(reader, {.kinds = kindsOf({EventKind::Operator}), .range = TimeSpan{ns, ns + 1}},
                           [&](const IndexEntry& entry, std::int64_t) {
                               const bool isMere = catalog.name(entry.name).meaning.torchUse == TorchUse::Allocator;
                               if (catalog.track(entry.track).process == process && !(isMere && innermost)) {
                                   innermost = entry.id;
                               }
                           });
            return innermost;
        },
        Reveal::Yes);
}

} // namespace wg::ui
