#include "ui/ranks/ranks_view.h"

#include "core/analysis/collectives/wording.h"
#include "core/output/report/collectives_report.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/ranks/heat_view.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
#include <QTableView>

#include <QEvent>
#include <algorithm>

namespace wg::ui {

RanksView::RanksView(JobMapsPtr maps, collectives::Clocks clocks)
    : m_maps(std::move(maps)), m_bar(new QHBoxLayout), m_measure(new QComboBox), m_least(plainLabel({}, "faint")),
      m_scale(plainLabel()), m_most(plainLabel({}, "faint")), m_heat(new HeatView(m_maps)), m_table(new QTableView),
      m_collectives(collectiveColumns(m_maps->job)) {
    m_collectives.showRows({m_maps->byStart.begin(), m_maps->byStart.end()});
    m_table->setAccessibleName(tr("Collectives"));
    m_table->setModel(&m_collectives);
    setUpTable(*m_table);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    m_table->resizeColumnsToContents();
    for (int column = 0; column < m_collectives.columnCount({}); ++column) {
        m_columnWidthsPx.push_back(m_table->columnWidth(column));
    }
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->viewport()->installEventFilter(this);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    fillBar(clocks);
    layout->addLayout(m_bar);
    layout->addWidget(splitterOf(Qt::Horizontal, {{m_heat, 29}, {m_table, 71}}), 1);
    const bool hasSeveralRanks = m_maps->job.ranks.size() > 1;
    for (QWidget* part : std::initializer_list<QWidget*>{m_heat, m_measure, m_least, m_scale, m_most}) {
        part->setVisible(hasSeveralRanks);
    }
    setFocusProxy(hasSeveralRanks ? static_cast<QWidget*>(m_heat) : m_table);

    connect(m_measure, &QComboBox::currentIndexChanged, this, &RanksView::showMeasure);
    connect(&Theme::current(), &Theme::changed, this, &RanksView::showMeasure);
    connect(m_heat, &HeatView::cellChosen, this, &RanksView::scrollTo);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        const QModelIndexList rows = m_table->selectionModel()->selectedRows();
        Q_EMIT collectiveChosen(rows.isEmpty() ? nullptr : m_collectives.row(rows.front().row()));
    });
    showMeasure();
}

bool RanksView::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        fitColumns();
    }
    return false;
}

/// The last columns matter least, so they wait for a wider panel and are never cut off.
void RanksView::fitColumns() {
    constexpr int kColumnsAlwaysShown = 5;
    int rightPx = 0;
    for (int column = 0; const int widthPx : m_columnWidthsPx) {
        rightPx += widthPx;
        m_table->setColumnHidden(column, column >= kColumnsAlwaysShown && rightPx > m_table->viewport()->width());
        ++column;
    }
}

void RanksView::fillBar(collectives::Clocks clocks) {
    const collectives::Job& job = m_maps->job;
    const bool computesOnGpu = std::ranges::any_of(job.ranks, &collectives::Rank::computeNs);
    m_measure->setAccessibleName(tr("Measure"));
    m_measure->addItems({tr("Delay behind the median rank"), tr("Waiting for other ranks"), tr("Transfer time"),
                         computesOnGpu ? tr("GPU compute time") : tr("Time outside communication")});
    QLabel* about = plainLabel(oneLine(describeJob(job) + (job.ranks.size() == 1 ? ' ' + describeGroups(job) : "")));
    about->setAccessibleName(tr("Job"));
    about->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    about->setToolTip(asTooltip(oneLine(describeJob(job) + ' ' + describeGroups(job) + ' ' + describeClocks(job))));
    m_bar->setContentsMargins(6, 3, 8, 3);
    m_bar->setSpacing(6);
    for (QWidget* part : std::initializer_list<QWidget*>{m_measure, m_least, m_scale, m_most}) {
        m_bar->addWidget(part);
    }
    m_bar->addSpacing(12);
    m_bar->addWidget(about, 1);
    const bool isAligned = std::ranges::any_of(job.ranks, &collectives::Rank::clockOffsetNs);
    if (isAligned || clocks == collectives::Clocks::AsRecorded) {
        auto* align = new QCheckBox(tr("Align the clocks"));
        align->setChecked(isAligned);
        align->setToolTip(asTooltip(oneLine(describeClocks(job))));
        m_bar->addWidget(align);
        connect(align, &QCheckBox::clicked, this, [this](bool isOn) {
            Q_EMIT clocksChosen(isOn ? collectives::Clocks::Aligned : collectives::Clocks::AsRecorded);
        });
    }
}

void RanksView::addToBar(QWidget* widget) {
    m_bar->addWidget(widget);
}

void RanksView::showMeasure() {
    constexpr QSize kScaleSize(48, 10);
    const auto measure = static_cast<collectives::Measure>(m_measure->currentIndex());
    const collectives::HeatMap& map = m_maps->heatMaps.at(indexOf(measure));
    m_least->setText(durationText(map.leastNs));
    m_most->setText(durationText(map.mostNs));
    QImage scale(kScaleSize.width(), 1, QImage::Format_RGB32);
    for (int x = 0; x < scale.width(); ++x) {
        scale.setPixelColor(x, 0, HeatView::colourOf(shareOf(x, scale.width() - 1)));
    }
    m_scale->setPixmap(QPixmap::fromImage(scale.scaled(kScaleSize)));
    m_heat->showMeasure(measure);
    Q_EMIT measureChosen(measure);
}

void RanksView::selectCollective(const collectives::Collective* collective) {
    const std::vector<const collectives::Collective*>& rows = m_collectives.rows();
    const QModelIndexList selected = m_table->selectionModel()->selectedRows();
    if (!selected.isEmpty() && m_collectives.row(selected.front().row()) == collective) {
        return;
    }
    if (const auto found = std::ranges::find(rows, collective); found != rows.end()) {
        m_table->selectRow(static_cast<int>(found - rows.begin()));
    } else {
        m_table->clearSelection();
    }
}

void RanksView::scrollTo(collectives::RankIndex rank, TimeSpan span) {
    const std::vector<const collectives::Collective*>& rows = m_collectives.rows();
    const auto found = std::ranges::find_if(rows, [&](const collectives::Collective* each) {
        return TimeSpan{each->lastArrivalNs, each->lastArrivalNs}.touches(span) &&
               std::ranges::count(each->members, rank, &collectives::Member::rank) > 0;
    });
    m_table->clearSelection();
    if (found != rows.end()) {
        m_table->scrollTo(m_collectives.index(static_cast<int>(found - rows.begin()), 0),
                          QAbstractItemView::PositionAtTop);
    }
}

} // namespace wg::ui
