#include "ui/panels/events_panel.h"

#include "core/output/report/trace_report.h"
#include "ui/common/text.h"
#include "ui/document/file_writing.h"
#include "ui/panels/range_switch.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QStackedLayout>
#include <QToolBar>

namespace wg::ui {

EventsPanel::EventsPanel(Document& document)
    : m_document(document), m_model(document), m_table(document, m_model, m_scrollBar), m_kinds(new QComboBox),
      m_filter(filterField(tr("Filter by name"))), m_count(plainLabel({}, "faint")), m_placeholder(new Placeholder),
      m_pages(new QStackedLayout) {
    auto* list = new QWidget;
    auto* row = new QHBoxLayout(list);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(&m_table);
    row->addWidget(&m_scrollBar);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addLayout(m_pages);
    m_pages->addWidget(list);
    m_pages->addWidget(m_placeholder);
    setFocusProxy(&m_table);

    connect(m_kinds, &QComboBox::currentIndexChanged, this, &EventsPanel::requery);
    connect(m_filter, &QLineEdit::textChanged, this, [this] {
        m_name.reset();
        requery();
    });
    connect(m_table.horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &EventsPanel::requery);
    connect(&document, &Document::followedRangeChanged, this, &EventsPanel::requery);
    connect(&m_model, &EventsModel::modelReset, this, &EventsPanel::describeList);
    connect(&m_model, &EventsModel::listChanged, this, &EventsPanel::describeList);
    requery();
}

QToolBar* EventsPanel::makeToolBar() {
    std::vector<std::pair<QString, KindSet>> choices{{tr("All events"), KindSet().set()},
                                                     {tr("GPU work"), kindsWhere(isGpuWork)}};
    for (const KindTraits& traits : kEventKinds) {
        const KindSet kinds = kindsWhere([&](EventKind kind) { return traitsOf(kind).listedAs == traits.listedAs; });
        if (std::ranges::count(choices, kinds, &std::pair<QString, KindSet>::second) == 0) {
            choices.emplace_back(qs(traits.listedAs), kinds);
        }
    }
    for (const auto& [title, kinds] : choices) {
        m_kinds->addItem(title, kinds.to_ullong());
    }
    m_kinds->setAccessibleName(tr("Kinds of event"));
    m_count->setIndent(8);
    QToolBar* bar = panelToolBar();
    bar->addWidget(m_kinds);
    bar->addWidget(m_filter);
    bar->addAction(rangeSwitch(m_document, this));
    addAction(addCsvExport(m_table, m_document, [this]() -> CsvJob {
        return [listed = query()](std::ostream& out, SessionReader& reader, const Progress& progress) {
            writeTrace(out, reader, listed, ReportFormat::Csv, progress);
        };
    }));
    bar->addActions(actions());
    bar->addWidget(m_count);
    return bar;
}

void EventsPanel::listName(NameId name) {
    m_kinds->setCurrentIndex(0);
    m_filter->setText(oneLine(m_document.catalog().name(name).brief));
    m_name = name;
    requery();
}

EventQuery EventsPanel::query() const {
    const QHeaderView& header = *m_table.horizontalHeader();
    return {m_kinds->currentData().toULongLong(),
            m_name ? "" : m_filter->text().toStdString(),
            m_name,
            EventsModel::orderOf(header.sortIndicatorSection()),
            header.sortIndicatorOrder() == Qt::DescendingOrder,
            m_document.followedRange()};
}

void EventsPanel::requery() {
    m_model.setQuery(query());
}

void EventsPanel::describeList() {
    const MaybeInt size = m_model.listSize();
    const std::int64_t all = m_document.session().index.events;
    m_count->setText(size == 0 || m_model.rowCount() > 0 ? tr("%1 of %2").arg(countText(*size), countText(all))
                                                         : tr("Sorting…"));
    if (size) {
        m_pages->setCurrentIndex(*size > 0 ? 0 : 1);
    }
    if (all == 0) {
        m_placeholder->explain(tr("This session has no events."));
    } else {
        m_placeholder->explain(tr("No event matches."), tr("Show All Events"), [this] {
            m_kinds->setCurrentIndex(0);
            m_filter->clear();
            m_document.setFollowsRange(!m_document.range() && m_document.followsRange());
        });
    }
}

} // namespace wg::ui
