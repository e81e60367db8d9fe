#include "ui/panels/query_panel.h"

#include "core/output/report/query_report.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/file_writing.h"

#include <QFontDatabase>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSplitter>
#include <QStackedLayout>
#include <QTableView>
#include <QToolBar>

namespace wg::ui {
namespace {

const QString kLongestKernels =
    "SELECT id, short_name, start_ns, duration_ns\nFROM kernels\nORDER BY duration_ns DESC\nLIMIT 100";

} // namespace

QueryPanel::QueryPanel(Document& document)
    : m_document(document), m_editor(new QPlainTextEdit(kLongestKernels)), m_table(new QTableView),
      m_count(plainLabel({}, "faint")), m_placeholder(new Placeholder), m_pages(new QStackedLayout),
      m_reader(document.makeReader()) {
    m_editor->setAccessibleName(tr("SQL"));
    m_editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_editor->setFrameShape(QFrame::NoFrame);
    m_editor->setTabChangesFocus(true);
    m_table->setAccessibleName(tr("Query"));
    m_table->setModel(&m_model);
    setUpTable(*m_table);
    m_table->horizontalHeader()->setResizeContentsPrecision(100);

    auto* results = new QWidget;
    results->setLayout(m_pages);
    m_pages->addWidget(m_table);
    m_pages->addWidget(m_placeholder);
    auto* splitter = new QSplitter;
    splitter->addWidget(m_editor);
    splitter->addWidget(results);
    splitter->setSizes({2000, 3000});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addWidget(splitter, 1);
    setFocusProxy(m_editor);

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid()) {
            followRow(index.row());
        }
    });
    explain(tr("Ctrl+Enter runs the query. A row with an id, a start_ns or a name leads to the timeline."));
}

bool QueryPanel::event(QEvent* event) {
    // While a query runs, Esc is taken from the timeline.
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape || !m_cancel->isEnabled()) {
        return QWidget::event(event);
    }
    if (event->type() == QEvent::KeyPress) {
        m_cancel->trigger();
    }
    event->accept();
    return true;
}

QToolBar* QueryPanel::makeToolBar() {
    QToolBar* bar = panelToolBar();
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    QAction* start = bar->addAction(icon("next"), tr("Run the SQL Query"), this, &QueryPanel::run);
    start->setIconText(tr("Run"));
    start->setShortcuts({Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter});
    start->setShortcutContext(Qt::WidgetWithChildrenShortcut);

    m_cancel = bar->addAction(icon("stop"), tr("Cancel the SQL Query"), this, [this] {
        m_reader.cancelAll();
        explain(tr("The query was cancelled."));
    });
    m_cancel->setToolTip(tr("Cancel (Esc)"));
    m_cancel->setIconText(tr("Cancel"));
    QMenu* examples = makeExamples();
    addMenuButton(*bar, *examples, "help");
    m_export = addCsvExport(*m_table, m_document, [this]() -> CsvJob {
        return [sql = m_sql](std::ostream& out, SessionReader& reader, const Progress&) {
            writeQuery(out, reader, sql, ReportFormat::Csv);
        };
    });
    bar->addAction(m_export);
    addActions({start, m_cancel, examples->menuAction(), m_export});
    m_count->setIndent(8);
    bar->addWidget(m_count);
    return bar;
}

QMenu* QueryPanel::makeExamples() {
    const std::initializer_list<std::pair<QString, QString>> examples = {
        {tr("Longest launches"), kLongestKernels},
        {tr("Time by kernel and block size"), "SELECT name, block_x * block_y * block_z AS threads,\n       count(*) "
                                              "AS calls, sum(duration_ns) AS total_ns\n"
                                              "FROM kernels\nGROUP BY 1, 2\nORDER BY total_ns DESC"},
        {tr("Copies of pageable memory"),
         "SELECT id, name, bytes, duration_ns\nFROM memcpys\n"
         "WHERE 'pageable' IN (source_kind, destination_kind)\nORDER BY duration_ns DESC"},
        {tr("Gaps between kernels"),
         "SELECT start_ns, end_ns, end_ns - start_ns AS gap_ns\nFROM (SELECT end_ns AS start_ns,\n"
         "        lead(start_ns) OVER (PARTITION BY process, device, stream\n"
         "                             ORDER BY start_ns) AS end_ns\n      FROM kernels)\nORDER BY gap_ns DESC\nLIMIT "
         "100"},
        {tr("The views and their columns"), "SELECT v.name AS view, group_concat(c.name, ', ') AS columns\nFROM "
                                            "sqlite_master v, pragma_table_info(v.name) c\n"
                                            "WHERE v.type = 'view'\nGROUP BY 1"},
    };
    auto* menu = new QMenu(tr("SQL Examples"), this);
    menu->menuAction()->setIconText(tr("Examples"));
    for (const auto& example : examples) {
        menu->addAction(example.first, this, [this, sql = example.second] {
            // Not setPlainText, so that Undo brings the user's own query back.
            m_editor->selectAll();
            m_editor->insertPlainText(sql);
            run();
        });
    }
    return menu;
}

void QueryPanel::explain(const QString& message) {
    m_model.setResult({});
    m_placeholder->explain(message);
    m_pages->setCurrentIndex(1);
    m_count->clear();
    m_cancel->setEnabled(false);
    m_export->setEnabled(false);
}

void QueryPanel::run() {
    Q_EMIT started();
    explain(tr("Running…"));
    m_cancel->setEnabled(true);
    m_sql = m_editor->toPlainText().toStdString();
    m_reader.replace([sql = m_sql](SessionReader& reader) { return QueryModel::fetch(reader, sql); },
                     [this](QueryResult result) { showResult(std::move(result)); });
}

void QueryPanel::showResult(QueryResult result) {
    explain(result.failure.isEmpty() ? tr("The query gave no rows.") : result.failure);
    if (result.rows.empty()) {
        return;
    }
    const QString rows = countText(std::ssize(result.rows));
    m_count->setText(result.isCut ? tr("The first %1 rows; an export has all").arg(rows) : tr("Rows: %1").arg(rows));
    m_model.setResult(std::move(result));
    m_export->setEnabled(true);
    m_pages->setCurrentIndex(0);
    m_table->resizeColumnsToContents();
    for (int column = 0; column < m_model.columnCount(); ++column) {
        m_table->setColumnWidth(column, std::min(m_table->columnWidth(column) + 8, m_table->width() * 3 / 5));
    }
}

void QueryPanel::followRow(int row) {
    const IndexTop& index = m_document.session().index;
    const auto* id = m_model.find<std::int64_t>(row, "id");
    const auto* startNs = m_model.find<std::int64_t>(row, "start_ns");
    if (id != nullptr && *id >= 0 && *id < index.events) {
        m_document.selectEvent(static_cast<EventId>(*id), Reveal::Yes);
    } else if (startNs != nullptr && *startNs >= 0 && *startNs <= index.wallNs) {
        const auto* endNs = m_model.find<std::int64_t>(row, "end_ns");
        const auto* durationNs = m_model.find<std::int64_t>(row, "duration_ns");
        const std::int64_t lastNs = endNs != nullptr        ? *endNs
                                    : durationNs != nullptr ? saturatingAdd(*startNs, *durationNs)
                                                            : *startNs;
        m_document.revealRange({*startNs, std::clamp(lastNs, *startNs, index.wallNs)});
    } else if (const auto* text = m_model.find<std::string>(row, "name")) {
        const std::vector<Name>& names = m_document.catalog().names;
        if (const auto found = std::ranges::find(names, *text, &Name::full); found != names.end()) {
            m_document.selectName(static_cast<NameId>(found - names.begin()));
        }
    }
}

} // namespace wg::ui
