#include "ui/compare/compare_view.h"

#include "core/analysis/compare/wording.h"
#include "core/base/error.h"
#include "core/base/text_file.h"
#include "core/import/input_list.h"
#include "core/output/page/compare_page.h"
#include "core/output/report/compare_report.h"
#include "ui/common/change_colours.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/compare/change_table.h"
#include "ui/compare/function_table.h"
#include "ui/compare/linked_timelines.h"
#include "ui/compare/row_details.h"
#include "ui/compare/waterfall_chart.h"
#include "ui/document/file_writing.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QTableView>

#include <sstream>

namespace wg::ui {
namespace {

constexpr std::size_t kExportedRows = 12;
constexpr std::size_t kShownSuggestions = 20;

void writeByEnding(std::ostream& out, const Comparison& comparison, const std::filesystem::path& ending) {
    if (ending == ".html" || ending == ".htm") {
        writeComparisonPage(out, comparison, kExportedRows);
    } else if (ending == ".csv") {
        writeComparisonCsv(out, comparison);
    } else if (ending == ".json") {
        writeComparisonJson(out, comparison);
    } else {
        writeComparison(out, comparison, ReportFormat::Markdown, kExportedRows);
    }
}

} // namespace

CompareView::CompareView(std::shared_ptr<const Sides> sides, CompareOptions options)
    : m_options(std::move(options)), m_comparison(std::make_unique<Comparison>(compare(std::move(sides), m_options))),
      m_menu(new QMenu(tr("&Compare"), this)), m_judgeBy(new QComboBox), m_verdict(new FactSheet),
      m_waterfall(new WaterfallChart), m_table(new ChangeTable), m_functions(new FunctionTable),
      m_details(new RowDetails) {
    m_verdict->setAccessibleName(tr("Verdict"));
    QFont larger = font();
    larger.setPointSizeF(larger.pointSizeF() * 1.1);
    m_verdict->setFont(larger);
    if (m_comparison->sides->hasTimelines()) {
        m_timelines = new LinkedTimelines(*m_comparison);
        connect(m_timelines, &LinkedTimelines::failed, this,
                [this](const QString& message) { showError(this, message); });
        connect(m_table, &ChangeTable::rowActivated, this,
                [this](std::size_t row) { m_timelines->goTo(m_comparison->rows[row]); });
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addWidget(
        splitterOf(Qt::Vertical, {{splitterOf(Qt::Horizontal, {{m_verdict, 55}, {m_waterfall, 45}}), 20},
                                  {splitterOf(Qt::Horizontal, {{m_table, 75}, {m_functions, 45}, {m_details, 25}}),
                                   m_timelines != nullptr ? 33 : 80},
                                  {m_timelines, 47}}));
    setFocusProxy(m_table);
    showComparison();
    // From here on, so that the timelines open undimmed.
    connect(m_table, &ChangeTable::selectionChanged, this, [this] {
        showSelection();
        if (const ChangeRow* row = selectedRow(); row != nullptr && m_timelines != nullptr) {
            m_timelines->highlight(*row);
        }
    });
    connect(m_waterfall, &WaterfallChart::rowChosen, m_table, &ChangeTable::selectRow);
    connect(&Theme::current(), &Theme::changed, this, [this] {
        showVerdict();
        showSelection();
    });
}

QWidget* CompareView::makeToolBar() {
    QAction* change = m_menu->addAction(icon("compare"), tr("Runs and Limits…"), this, &CompareView::changeRequested);
    QAction* swap =
        m_menu->addAction(icon("swap"), tr("Swap Sides"), Qt::CTRL | Qt::Key_T, this, &CompareView::swapRequested);
    m_menu->addSeparator();
    m_pair = m_menu->addAction(tr("Pair Kernels"), Qt::CTRL | Qt::Key_P, this, [this] { pair(*selectedPair()); });
    m_unpair = m_menu->addAction(tr("Unpair"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, this, &CompareView::unpair);
    m_judgeByRow = m_menu->addAction(tr("Judge by This Row"), this, [this] {
        CompareOptions options = m_options;
        options.by = selectedRow()->shown().full;
        apply(options);
    });
    m_table->view().addActions({m_pair, m_unpair, m_judgeByRow});
    m_menu->addSeparator();
    QAction* copy = m_menu->addAction(tr("Copy as Markdown"), Qt::CTRL | Qt::SHIFT | Qt::Key_M, this, [this] {
        std::ostringstream text;
        writeComparison(text, *m_comparison, ReportFormat::Markdown, kExportedRows);
        QApplication::clipboard()->setText(qs(text.str()));
    });
    QAction* save = m_menu->addAction(icon("save"), tr("Export…"), this, &CompareView::askToExport);
    if (m_timelines != nullptr) {
        m_menu->addSeparator();
        m_menu->addActions(m_timelines->actions());
    }

    m_judgeBy->setAccessibleName(tr("Judge by"));
    m_judgeBy->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_judgeBy->setMinimumContentsLength(14);
    if (m_timelines != nullptr) {
        m_judgeBy->addItem(tr("wall time"), "wall");
        m_judgeBy->addItem(tr("GPU busy time"), "gpu");
    }
    m_judgeBy->addItem(tr("kernel time"), "kernels");
    connect(m_judgeBy, &QComboBox::activated, this, [this] {
        CompareOptions options = m_options;
        options.by = m_judgeBy->currentData().toString().toStdString();
        apply(options);
    });
    QToolBar* bar = panelToolBar();
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->addActions({change, swap});
    bar->addSeparator();
    bar->addWidget(plainLabel(tr("Judge by") + ' ', "faint"));
    bar->addWidget(m_judgeBy);
    bar->addSeparator();
    bar->addActions({m_pair, m_unpair});
    bar->addSeparator();
    bar->addActions({copy, save});
    return bar;
}

void CompareView::apply(const CompareOptions& options) {
    try {
        // The table still points into the old one until it is given the new.
        const auto old =
            std::exchange(m_comparison, std::make_unique<Comparison>(compare(m_comparison->sides, options)));
        m_options = options;
        showComparison();
    } catch (const Error& error) {
        showError(this, error.what());
    }
}

void CompareView::showComparison() {
    if (!m_options.by.empty() && m_judgeBy->findData(qs(m_options.by)) < 0) {
        m_judgeBy->addItem(oneLine(m_options.by.substr(0, 80)), qs(m_options.by));
    }
    m_judgeBy->setCurrentIndex(std::max(m_judgeBy->findData(qs(m_options.by)), 0));
    showVerdict();
    m_waterfall->setComparison(*m_comparison);
    m_table->setComparison(*m_comparison);
    m_functions->showChanges(m_comparison->functions);
    m_functions->setVisible(!m_comparison->functions.empty());
    showSelection();
}

void CompareView::showVerdict() {
    const Comparison& comparison = *m_comparison;
    const bool isComparable = comparison.outcome != Outcome::NotComparable;
    m_verdict->begin();
    m_verdict->addCallout(qs(headlineOf(comparison)), oneLine(verdictOf(comparison)),
                          isComparable ? qs(evidenceOf(comparison)) : QString(),
                          isComparable ? colourOfChange(comparison.judged.delta(), comparison.judged.isReal)
                                       : Theme::colours().error);
    for (const Caveat& caveat : comparison.caveats) {
        m_verdict->addCallout(tr("Caution"), oneLine(caveat.message), {}, Theme::colours().warning);
    }
    for (const Suggestion& each :
         std::span(comparison.suggestions).first(std::min(comparison.suggestions.size(), kShownSuggestions))) {
        m_verdict->addCallout(
            tr("Pair %1 with %2").arg(oneLine(each.kernels[kBase]->brief), oneLine(each.kernels[kNext]->brief)), {},
            tr("Perhaps renamed: %1.").arg(qs(each.reason)), Theme::colours().faintText,
            [this, names = Both<std::string>{each.kernels[kBase]->full, each.kernels[kNext]->full}] { pair(names); });
    }
    m_verdict->finish();
}

const ChangeRow* CompareView::selectedRow() const {
    const std::vector<std::size_t> rows = m_table->selectedRows();
    return rows.size() == 1 ? &m_comparison->rows[rows.front()] : nullptr;
}

std::optional<Both<std::string>> CompareView::selectedPair() const {
    const std::vector<std::size_t> rows = m_table->selectedRows();
    Both<std::string> names;
    for (const std::size_t number : rows) {
        if (const ChangeRow& row = m_comparison->rows[number];
            row.shown().kind == EventKind::Kernel && (!row.sides[kBase] || !row.sides[kNext])) {
            names[row.sides[kBase] ? kBase : kNext] = row.shown().full;
        }
    }
    return rows.size() == 2 && !names[kBase].empty() && !names[kNext].empty() ? std::optional(names) : std::nullopt;
}

void CompareView::showSelection() {
    const ChangeRow* row = selectedRow();
    const bool isOnBothSides = row != nullptr && row->sides[kBase] && row->sides[kNext];
    m_details->showRow(*m_comparison, row);
    m_pair->setEnabled(selectedPair().has_value());
    m_unpair->setEnabled(isOnBothSides && row->shown().kind == EventKind::Kernel);
    m_judgeByRow->setEnabled(isOnBothSides);
}

void CompareView::pair(const Both<std::string>& names) {
    CompareOptions options = m_options;
    options.pairing.pair(names);
    apply(options);
    const auto paired =
        std::ranges::find(m_comparison->rows, names[kNext], [](const ChangeRow& row) { return row.shown().full; });
    m_table->selectRow(static_cast<std::size_t>(paired - m_comparison->rows.begin()));
}

void CompareView::unpair() {
    CompareOptions options = m_options;
    options.pairing.unpair(*selectedRow());
    apply(options);
}

void CompareView::askToExport() {
    askWhereToWrite(*this, tr("Export the Comparison"),
                    {tr("Web page (*.html)"), tr("Markdown (*.md)"), tr("CSV (*.csv)"), tr("JSON (*.json)")},
                    "comparison", [this](const std::filesystem::path& output) {
                        try {
                            for (const std::vector<RunProfile>& side : m_comparison->sides->runs) {
                                std::ranges::for_each(side, [&](const RunProfile& run) {
                                    checkIsNotAmong(output, std::array{run.session->sourcePath});
                                });
                            }
                            writeTextFile(output, true, [&](std::ostream& out) {
                                writeByEnding(out, *m_comparison, output.extension());
                            });
                        } catch (const Error& error) {
                            showError(this, error.what());
                        }
                    });
}

} // namespace wg::ui
