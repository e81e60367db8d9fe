#include "ui/live/live_summary.h"

#include "ui/common/table_terms.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QHeaderView>

namespace wg::ui {

LiveSummary::LiveSummary() {
    const QStringList titles{tr("Name"),  tr("Kind"), tr("Of the total"), tr("Total"),
                             tr("Calls"), tr("Mean"), tr("Max")};
    setAccessibleName(tr("Summary so far"));
    setColumnCount(static_cast<int>(titles.size()));
    setHorizontalHeaderLabels(titles);
    setEditTriggers(NoEditTriggers);
    setUpTable(*this);
    horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance('0') * 11);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (int column = 0; column < columnCount(); ++column) {
        horizontalHeaderItem(column)->setData(Qt::TextAlignmentRole, cellAlignment(column < 2));
    }
}

void LiveSummary::showPicture(const LivePicture& picture) {
    std::vector<SummaryRow> rows;
    for (const SummaryGroup group : kSummaryGroups) {
        std::ranges::copy(picture.summary.rows(group), std::back_inserter(rows));
    }
    setRowCount(static_cast<int>(rows.size()));
    for (int position = 0; const SummaryRow& row : rows) {
        const Name& name = picture.latest->catalog.name(row.name);
        for (int column = 0; const QString& text : {oneLine(name.brief), Wording::kind(name.kind), shareText(row.share),
                                                    durationText(row.totalNs), countText(row.calls),
                                                    durationText(row.meanNs()), durationText(row.maxNs)}) {
            auto* cell = new QTableWidgetItem(text);
            cell->setData(Qt::TextAlignmentRole, horizontalHeaderItem(column)->data(Qt::TextAlignmentRole));
            setItem(position, column++, cell);
        }
        ++position;
    }
}

} // namespace wg::ui
