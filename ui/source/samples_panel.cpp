#include "ui/source/samples_panel.h"

#include "core/model/metric_catalogue.h"
#include "core/run/debug/source_files.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/source/source_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTableView>
#include <QTimer>
#include <QToolBar>

namespace wg::ui {
namespace {

enum Column : std::uint8_t { Share, Offset, Line, Sass, Needless, MainStall, Executed };

constexpr std::int64_t kMostBlankLines = 100'000;

QString titleOf(const std::string& reason) {
    return oneLine(MetricCatalogue::instance().stallReason(reason).title);
}

QString breakdownOf(const SampleTally& tally) {
    QStringList lines{SamplesPanel::tr("Samples: %1").arg(countText(tally.samples))};
    for (const auto& [reason, samples] : tally.reasons()) {
        lines << shareText(shareOf(samples, tally.samples)) + "  " + titleOf(reason);
    }
    const InstructionCounts& counts = tally.counts;
    if (counts.executed) {
        lines << SamplesPanel::tr("Warp instructions executed: %1").arg(countText(*counts.executed));
    }
    if (counts.sectors > 0 && counts.idealSectors) {
        lines << SamplesPanel::tr("Global sectors: %1, of which %2 are needed")
                     .arg(countText(*counts.sectors), countText(*counts.idealSectors));
    }
    if (counts.sharedPasses > 0 && counts.idealSharedPasses) {
        lines << SamplesPanel::tr("Shared memory passes: %1, of which %2 are needed")
                     .arg(countText(*counts.sharedPasses), countText(*counts.idealSharedPasses));
    }
    return lines.join('\n');
}

} // namespace

SamplesPanel::SamplesPanel(Document& document)
    : m_document(document), m_placeholder(new Placeholder), m_files(new QComboBox), m_note(plainLabel({}, "faint")),
      m_fileNote(plainLabel({}, "faint")), m_source(new SourceView), m_instructions(new QTableView) {
    m_placeholder->explain(tr("This session has no kernels."));
    addWidget(m_placeholder);
    m_files->setAccessibleName(tr("Source file"));
    m_files->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_note->setIndent(8);
    m_fileNote->setIndent(8);
    QToolBar* bar = panelToolBar();
    bar->addWidget(m_files);
    bar->addWidget(m_note);
    bar->addWidget(m_fileNote);

    m_model.setHorizontalHeaderLabels(
        {tr("Samples"), tr("Offset"), tr("Line"), tr("Instruction"), tr("Excess"), tr("Main stall"), tr("Executed")});
    m_instructions->setAccessibleName(tr("Instructions"));
    m_instructions->setModel(&m_model);
    m_instructions->setEditTriggers(QAbstractItemView::NoEditTriggers);
    setUpTable(*m_instructions);
    m_instructions->setTextElideMode(Qt::ElideRight);
    QHeaderView* header = m_instructions->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    for (const auto& [column, digits] :
         {std::pair(Share, 9), {Offset, 8}, {Line, 6}, {Sass, 27}, {Needless, 15}, {MainStall, 26}}) {
        header->resizeSection(column, fontMetrics().horizontalAdvance('0') * digits);
    }
    header->setStretchLastSection(true);
    auto* sides = new QSplitter;
    sides->addWidget(m_source);
    sides->addWidget(m_instructions);
    sides->setSizes({QWIDGETSIZE_MAX / 2, QWIDGETSIZE_MAX / 2});
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addWidget(sides, 1);
    addWidget(page);
    setFocusProxy(m_source);

    connect(m_files, &QComboBox::currentIndexChanged, this, &SamplesPanel::showFile);
    connect(m_source, &QPlainTextEdit::cursorPositionChanged, this, &SamplesPanel::followSource);
    connect(m_instructions->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid() && !m_isFollowing) {
                    const QScopedValueRollback guard(m_isFollowing, true);
                    const Instruction& instruction = m_hot.code.instructions.at(static_cast<std::size_t>(index.row()));
                    goToLine({instruction.file, instruction.line});
                }
            });
}

void SamplesPanel::showKernel(const KernelReport& report) {
    if (std::exchange(m_kernel, report.kernel) == report.kernel && m_hot.all.byReason == report.hotCode.all.byReason) {
        return;
    }
    m_model.setRowCount(0);
    m_hot = report.hotCode;
    const QString name = oneLine(m_document.catalog().name(report.kernel).brief);
    setCurrentIndex(m_hot.code.instructions.empty() ? 0 : 1);
    m_placeholder->explain(tr("%1 has not been sampled. Sampling shows the lines on which its warps wait.").arg(name),
                           tr("Collect Samples…"),
                           [this] { m_document.askToCollect({.samplesPcs = true, .onlyKernel = m_kernel}); });
    listInstructions();
    m_files->clear();
    m_fileNote->clear();
    for (const HotLine& line : m_hot.lines) {
        if (m_files->findData(qs(line.file)) < 0) {
            m_files->addItem(oneLine(std::filesystem::path(line.file).filename().string()), qs(line.file));
        }
    }
    const bool hasSass =
        std::ranges::any_of(m_hot.code.instructions, [](const Instruction& each) { return !each.sass.empty(); });
    m_note->setText((m_hot.all.samples > 0
                         ? tr("%1: %2 samples.").arg(name, countText(m_hot.all.samples))
                         : tr("%1 has no samples, so percentages are shares of the instructions executed.").arg(name)) +
                    (hasSass ? QString() : tr(" To see SASS, put nvdisasm on PATH before sampling or importing.")));
    m_files->setEnabled(!m_hot.lines.empty());
    if (m_hot.lines.empty()) {
        m_source->setSource(tr("This kernel has no line information. Build it with nvcc -lineinfo, and sample again."),
                            {});
        goToInstruction(m_hot.hottestInstruction());
    }
    if (const std::optional<FaultPlace> place = std::exchange(m_awaitedPlace, std::nullopt)) {
        goToLine(*place);
    }
}

void SamplesPanel::listInstructions() {
    const InstructionCounts& all = m_hot.all.counts;
    m_instructions->setColumnHidden(Executed, !all.executed);
    m_instructions->setColumnHidden(Needless, !all.sectors && !all.sharedPasses);
    const double hottest =
        m_hot.byInstruction.empty() ? 0 : m_hot.shareOfAll(m_hot.byInstruction[m_hot.hottestInstruction()]);
    for (auto tally = m_hot.byInstruction.begin(); const Instruction& instruction : m_hot.code.instructions) {
        const double share = m_hot.shareOfAll(*tally);
        const QList<QStandardItem*> row{
            new QStandardItem(share > 0 ? shareText(share) : QString()),
            new QStandardItem(QString("%1").arg(instruction.offset, 4, 16, QChar('0'))),
            new QStandardItem(instruction.line > 0 ? QString::number(instruction.line) : QString()),
            new QStandardItem(oneLine(instruction.sass)),
            new QStandardItem(qs(tally->describeWaste())),
            new QStandardItem(tally->samples > 0 ? titleOf(tally->reasons().front().first) : QString()),
            new QStandardItem(tally->counts.executed ? countText(*tally->counts.executed) : QString())};
        row[Sass]->setFont(m_source->font());
        row[Offset]->setToolTip(asTooltip(oneLine(instruction.function)));
        row[Sass]->setToolTip(asTooltip(row[Sass]->text()));
        row[Needless]->setForeground(Theme::colours().error);
        if (share > 0) {
            QColor heat = Theme::colours().error;
            heat.setAlphaF(0.08F + 0.45F * static_cast<float>(share / hottest));
            row[Share]->setBackground(heat);
        }
        const QString breakdown = instruction.hasRun() ? asTooltip(breakdownOf(*tally)) : QString();
        for (const Column column : {Share, Needless, MainStall}) {
            row[column]->setToolTip(breakdown);
        }
        m_model.appendRow(row);
        ++tally;
    }
}

void SamplesPanel::showFile() {
    if (m_files->currentIndex() < 0) {
        return;
    }
    const std::string file = m_files->currentData().toString().toStdString();
    m_files->setToolTip(asTooltip(qs(file)));
    std::map<int, SourceView::Mark> marks;
    int hottest = 0;
    std::int64_t lastLine = 0;
    const double largestShare = m_hot.shareOfAll(m_hot.lines.front());
    for (const HotLine& line : m_hot.lines) {
        if (line.file == file) {
            const double share = m_hot.shareOfAll(line);
            marks[static_cast<int>(line.line)] = {largestShare > 0 ? share / largestShare : 0,
                                                  (line.describeWaste().empty() ? "" : "▲ ") + shareText(share),
                                                  breakdownOf(line)};
            hottest = hottest == 0 ? static_cast<int>(line.line) : hottest;
            lastLine = std::max(lastLine, line.line);
        }
    }
    const auto kept = m_hot.code.sources.find(file);
    QString text = qs(kept != m_hot.code.sources.end() ? kept->second : sourceTextOf(file));
    m_fileNote->setText(kept != m_hot.code.sources.end() ? QString()
                        : text.isEmpty()
                            ? tr("The file is neither in the session nor on this machine.")
                            : tr("This is the file on this machine, which may have changed since the run."));
    if (text.isEmpty()) {
        // The figures by line are of use even so.
        text = QString(std::min(lastLine, kMostBlankLines), '\n');
    }
    m_source->setSource(text, std::move(marks));
    m_source->goToLine(hottest);
}

void SamplesPanel::goTo(const FaultPlace& place) {
    if (place.line <= 0) {
        const auto& instructions = m_hot.code.instructions;
        const auto found = std::ranges::find_if(instructions, [&](const Instruction& each) {
            return each.offset == place.offset && each.sass == place.text;
        });
        goToInstruction(found == instructions.end() ? m_hot.hottestInstruction()
                                                    : static_cast<std::size_t>(found - instructions.begin()));
        return;
    }
    goToLine(place);
    m_awaitedPlace =
        m_document.focusedName() && m_document.focusedName() != m_kernel ? std::optional(place) : std::nullopt;
}

void SamplesPanel::goToLine(const SourceLine& line) {
    if (const int position = m_files->findData(qs(line.file)); position >= 0) {
        m_files->setCurrentIndex(position);
        m_source->goToLine(static_cast<int>(line.line));
    }
}

void SamplesPanel::goToInstruction(std::size_t number) {
    m_instructions->selectRow(static_cast<int>(number));
    centreSoon();
}

void SamplesPanel::followSource() {
    if (m_isFollowing) {
        return;
    }
    const QScopedValueRollback guard(m_isFollowing, true);
    const std::string file = m_files->currentData().toString().toStdString();
    QItemSelection ofLine;
    QModelIndex hottest;
    std::int64_t mostSamples = -1;
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const Instruction& instruction = m_hot.code.instructions[static_cast<std::size_t>(row)];
        if (std::ranges::count(instruction.lines(), SourceLine{file, m_source->currentLine()}) > 0) {
            ofLine.select(m_model.index(row, Share), m_model.index(row, Executed));
            const SampleTally& tally = m_hot.byInstruction[static_cast<std::size_t>(row)];
            hottest = tally.samples > mostSamples ? m_model.index(row, Share) : hottest;
            mostSamples = std::max(mostSamples, tally.samples);
        }
    }
    m_instructions->selectionModel()->select(ofLine, QItemSelectionModel::ClearAndSelect);
    m_instructions->selectionModel()->setCurrentIndex(hottest, QItemSelectionModel::NoUpdate);
    centreSoon();
}

void SamplesPanel::centreSoon() {
    // Both sides may still be about to get their sizes.
    QTimer::singleShot(0, this, [this] {
        m_instructions->scrollTo(m_instructions->currentIndex(), QAbstractItemView::PositionAtCenter);
    });
}

void SamplesPanel::resizeEvent(QResizeEvent* event) {
    QStackedWidget::resizeEvent(event);
    QTimer::singleShot(0, m_source, &QPlainTextEdit::centerCursor);
    centreSoon();
}

} // namespace wg::ui
