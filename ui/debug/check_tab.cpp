#include "ui/debug/check_tab.h"

#include "core/run/remote/remote_tool.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/layouts.h"
#include "ui/common/run_header.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/debug/source_pane.h"
#include "ui/panels/console_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>
#include <QTableWidget>
#include <QTextDocument>

namespace wg::ui {
namespace {

constexpr int kSanitizerPollMs = 50;
constexpr int kShownNotes = 4;

} // namespace

CheckTab::CheckTab(RunSettings run, std::string checker)
    : m_run(std::move(run)), m_check{std::move(checker)}, m_status(statusLabel()), m_notes(noticeBar(tr("Notes"))),
      m_button(new QPushButton), m_menu(new QMenu(tr("&Check"), this)),
      m_table(plainTable(tr("Faults"), {tr("Fault"), tr("Where"), tr("Kernel"), tr("Times")})),
      m_details(new FactSheet), m_source(new SourcePane), m_output(new ConsoleView) {
    m_details->setAccessibleName(tr("Fault"));
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Interactive);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const auto& [column, digits] : {std::pair(1, 18), {2, 18}, {3, 8}}) {
        m_table->setColumnWidth(column, fontMetrics().horizontalAdvance('0') * digits);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(runHeader(m_run, m_status, {m_button}));
    layout->addWidget(m_notes);
    layout->addWidget(splitterOf(Qt::Horizontal,
                                 {{splitterOf(Qt::Vertical, {{m_table, 2}, {m_details, 3}}), 1},
                                  {splitterOf(Qt::Vertical, {{m_source, 3}, {titled(tr("Output"), m_output), 1}}), 1}}),
                      1);
    setFocusProxy(m_table);

    connect(m_table, &QTableWidget::currentCellChanged, this, [this](int row, int, int earlierRow) {
        if (row != earlierRow) {
            describeCurrent();
        }
    });
    connect(m_source, &SourcePane::fileWanted, this, [this](const std::string& path) { m_tool->askForFile(path); });
    m_menu->addAction(tr("Stop, or Check Again"), Qt::Key_F5, m_button, &QPushButton::click);
    if (m_check.checker == "racecheck") {
        QAction* threads = m_menu->addAction(tr("Name the Threads of Races"));
        threads->setCheckable(true);
        threads->setStatusTip(tr("Applies to the next check. One race may then hide the others"));
        connect(threads, &QAction::toggled, this, [this](bool isOn) { m_check.namesRacingThreads = isOn; });
    }
    connect(m_button, &QPushButton::clicked, this, [this] {
        if (!m_isRunning) {
            start();
        } else if (m_tool) {
            m_tool->stop();
        } else {
            m_jobs.cancelAll();
            conclude(tr("Stopped before anything was checked."), true);
        }
    });
    connect(&m_jobs, &JobQueue::failed, this, [this](const QString& message) { conclude(message, true); });
    connect(&m_timer, &QTimer::timeout, this, &CheckTab::poll);
    start();
}

QString CheckTab::title() const {
    return qs(m_check.checker) + ": " + oneLine(std::filesystem::path(m_run.executable).filename().string());
}

void CheckTab::start() {
    m_timer.stop();
    list({});
    m_tool.reset();
    m_log = {};
    showNotes({});
    m_output->startOver();
    m_source->forgetFiles();
    m_isRunning = true;
    m_button->setText(tr("Stop"));
    setStatus(*m_status, tr("Running under %1, which is many times slower than usual…").arg(qs(m_check.checker)),
              false);
    m_jobs.post(
        [run = m_run, check = m_check](const std::stop_token& stop) -> std::shared_ptr<debug::Tool> {
            JobStatus unwatched;
            return remote::startSanitizer(run, check, false, unwatched.reporter(stop));
        },
        [this](std::shared_ptr<debug::Tool> tool) {
            m_tool = std::move(tool);
            m_timer.start(kSanitizerPollMs);
        });
}

void CheckTab::poll() {
    const debug::ToolNews news = m_tool->poll({});
    m_output->addBytes(news.output);
    m_source->takeFiles(news.files);
    if (!m_isRunning) {
        return;
    }
    m_log.add(news.words);
    if (!news.ending) {
        if (!news.words.empty()) {
            list(m_log.faults());
        }
        return;
    }
    debug::CheckResult result = m_log.finish(*news.ending);
    QStringList notes = cautionsOf(*m_tool);
    std::ranges::transform(result.notes, std::back_inserter(notes), oneLine);
    showNotes(notes);
    list({});
    list(std::move(result.faults));
    conclude(oneLine(result.summary), result.verdict != debug::Verdict::Clean);
}

void CheckTab::showNotes(const QStringList& notes) {
    // The rest are in the tip, so that the faults keep their room.
    QStringList shown = notes.mid(0, kShownNotes);
    if (notes.size() > kShownNotes) {
        shown << tr("And %1 more").arg(notes.size() - kShownNotes);
    }
    m_notes->setText(shown.join('\n'));
    m_notes->setToolTip(notes.size() > kShownNotes ? Qt::convertFromPlainText(notes.join('\n')) : "");
    m_notes->setVisible(!notes.isEmpty());
}

void CheckTab::conclude(const QString& text, bool isBad) {
    m_isRunning = false;
    m_button->setText(tr("Check Again"));
    setStatus(*m_status, text, isBad);
}

void CheckTab::list(std::vector<debug::Fault> faults) {
    m_faults = std::move(faults);
    m_table->setRowCount(static_cast<int>(m_faults.size()));
    for (int row = 0; const debug::Fault& fault : m_faults) {
        setRow(*m_table, row++,
               {oneLine(fault.title), oneLine(fault.place.place()), oneLine(fault.kernel), countText(fault.count)});
    }
    if (m_faults.empty()) {
        m_details->clear();
    } else if (m_table->currentRow() < 0) {
        m_table->setCurrentCell(0, 0);
    }
}

void CheckTab::describeCurrent() {
    const auto row = static_cast<std::size_t>(m_table->currentRow());
    if (row >= m_faults.size()) {
        return;
    }
    const debug::Fault& fault = m_faults[row];
    const auto opener = [this](const SourceFrame& frame) -> std::function<void()> {
        if (frame.line == 0) {
            return {};
        }
        return [this, frame] { m_source->showPlace(std::filesystem::path(m_run.directory) / frame.file, frame.line); };
    };
    m_details->begin();
    m_details->addTitle(oneLine(fault.title), fault.isWarning ? tr("Warning") : tr("Error"),
                        (fault.isWarning ? Theme::colours().warning : Theme::colours().error).rgb());
    m_details->addFact(tr("At"), oneLine(fault.place.place()), opener(fault.place));
    if (fault.otherPlace) {
        m_details->addFact(tr("And at"), oneLine(fault.otherPlace->place()), opener(*fault.otherPlace));
    }
    m_details->addFact(
        tr("First in"),
        fault.thread.empty() ? "" : tr("Thread %1 of block %2").arg(oneLine(fault.thread), oneLine(fault.block)));
    m_details->addFact(tr("Kernel"), fault.kernel == fault.place.function ? "" : oneLine(fault.kernel));
    m_details->addFact(tr("Access"), oneLine(fault.access));
    const QString other = fault.otherCall.empty() ? tr("The other access") : tr("At %1").arg(oneLine(fault.otherCall));
    for (const auto& [heading, stack] : {std::pair(tr("On the GPU"), &fault.deviceStack),
                                         {tr("On the host"), &fault.hostStack},
                                         {other, &fault.otherStack}}) {
        if (!stack->empty()) {
            m_details->addSection(heading);
        }
        for (const SourceFrame& frame : *stack) {
            m_details->addFrame(oneLine(frame.function), oneLine(frame.place()), opener(frame));
        }
    }
    m_details->finish();
    if (const std::function<void()> open = opener(fault.place)) {
        open();
    } else {
        m_source->explain(tr("This fault has no source line. Build with 'nvcc -lineinfo -g'."));
    }
}

} // namespace wg::ui
