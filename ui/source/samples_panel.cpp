#include "ui/source/samples_panel.h"

#include "core/model/metric_catalogue.h"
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
#include <QToolBar>

namespace wg::ui {
namespace {

enum Column : std::uint8_t { Share, Offset, Line, Sass, MainStall };

QString titleOf(const std::string& reason) {
    return oneLine(MetricCatalogue::instance().stallReason(reason).title);
}

QString breakdownOf(const SampleTally& tally) {
    QStringList lines{SamplesPanel::tr("Samples: %1").arg(countText(tally.samples))};
    for (const auto& [reason, samples] : tally.reasons()) {
        lines << shareText(shareOf(samples, tally.samples)) + "  " + titleOf(reason);
    }
    return lines.join('\n');
}

} // namespace

SamplesPanel::SamplesPanel(Document& document)
    : m_document(document), m_placeholder(new Placeholder), m_files(new QComboBox), m_note(plainLabel({}, "faint")),
      m_source(new SourceView), m_instructions(new QTableView) {
    m_placeholder->explain(tr("This session has no kernels."));
    addWidget(m_placeholder);
    m_files->setAccessibleName(tr("Source file"));
    m_files->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_note->setIndent(8);
    QToolBar* bar = panelToolBar();
    bar->addWidget(m_files);
    bar->addWidget(m_note);

    m_model.setHorizontalHeaderLabels({tr("Samples"), tr("Offset"), tr("Line"), tr("Instruction"), tr("Main stall")});
    m_instructions->setAccessibleName(tr("Instructions"));
    m_instructions->setModel(&m_model);
    m_instructions->setEditTriggers(QAbstractItemView::NoEditTriggers);
    setUpTable(*m_instructions);
    m_instructions->setTextElideMode(Qt::ElideRight);
    QHeaderView* header = m_instructions->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    header->setDefaultSectionSize(fontMetrics().horizontalAdvance('0') * 10);
    header->resizeSection(MainStall, header->defaultSectionSize() * 3);
    header->setSectionResizeMode(Sass, QHeaderView::Stretch);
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
                    goTo(qs(instruction.file), instruction.line);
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
    setCurrentIndex(m_hot.all.samples > 0 ? 1 : 0);
    m_placeholder->explain(tr("%1 has not been sampled. Sampling shows the lines on which its warps wait.").arg(name),
                           tr("Collect Samples…"),
                           [this] { m_document.askToCollect({.samplesPcs = true, .onlyKernel = m_kernel}); });
    listInstructions();
    m_files->clear();
    for (const HotLine& line : m_hot.lines) {
        if (m_files->findData(qs(line.file)) < 0) {
            m_files->addItem(oneLine(std::filesystem::path(line.file).filename().string()), qs(line.file));
        }
    }
    const bool hasSass =
        std::ranges::any_of(m_hot.code.instructions, [](const Instruction& each) { return !each.sass.empty(); });
    m_note->setText(tr("%1: %2 samples.").arg(name, countText(m_hot.all.samples)) +
                    (hasSass ? QString() : tr(" For SASS, have nvdisasm on PATH while sampling.")));
    m_files->setEnabled(!m_hot.lines.empty());
    if (m_hot.lines.empty()) {
        m_source->setSource(tr("This kernel has no line information. Build it with nvcc -lineinfo, and sample again."),
                            {});
    }
}

void SamplesPanel::listInstructions() {
    const auto hottest = std::ranges::max_element(m_hot.byInstruction, {}, &SampleTally::samples);
    for (auto tally = m_hot.byInstruction.begin(); const Instruction& instruction : m_hot.code.instructions) {
        const bool isSampled = tally->samples > 0;
        const QList<QStandardItem*> row{
            new QStandardItem(isSampled ? shareText(shareOf(tally->samples, m_hot.all.samples)) : QString()),
            new QStandardItem(QString("%1").arg(instruction.offset, 4, 16, QChar('0'))),
            new QStandardItem(instruction.line > 0 ? QString::number(instruction.line) : QString()),
            new QStandardItem(oneLine(instruction.sass)),
            new QStandardItem(isSampled ? titleOf(tally->reasons().front().first) : QString())};
        row[Sass]->setFont(m_source->font());
        row[Offset]->setToolTip(asTooltip(oneLine(instruction.function)));
        if (isSampled) {
            QColor heat = Theme::colours().error;
            heat.setAlphaF(0.08F + 0.45F * static_cast<float>(shareOf(tally->samples, hottest->samples)));
            row[Share]->setBackground(heat);
            row[Share]->setToolTip(asTooltip(breakdownOf(*tally)));
            row[MainStall]->setToolTip(row[Share]->toolTip());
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
    for (const HotLine& line : m_hot.lines) {
        if (line.file == file) {
            marks[static_cast<int>(line.line)] = {shareOf(line.samples, m_hot.lines.front().samples),
                                                  shareText(shareOf(line.samples, m_hot.all.samples)),
                                                  breakdownOf(line)};
            hottest = hottest == 0 ? static_cast<int>(line.line) : hottest;
        }
    }
    if (const auto source = m_hot.code.sources.find(file); source != m_hot.code.sources.end()) {
        m_source->setSource(qs(source->second), std::move(marks));
        m_source->goToLine(hottest);
    } else {
        m_source->setSource(tr("%1 could not be read when the kernel was sampled.").arg(oneLine(file)), {});
    }
}

void SamplesPanel::goTo(const QString& file, std::int64_t line) {
    if (const int position = m_files->findData(file); position >= 0) {
        m_files->setCurrentIndex(position);
        m_source->goToLine(static_cast<int>(line));
    }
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
        if (instruction.line == m_source->currentLine() && instruction.file == file) {
            ofLine.select(m_model.index(row, Share), m_model.index(row, MainStall));
            const SampleTally& tally = m_hot.byInstruction[static_cast<std::size_t>(row)];
            hottest = tally.samples > mostSamples ? m_model.index(row, Share) : hottest;
            mostSamples = std::max(mostSamples, tally.samples);
        }
    }
    m_instructions->selectionModel()->select(ofLine, QItemSelectionModel::ClearAndSelect);
    m_instructions->scrollTo(hottest, QAbstractItemView::PositionAtCenter);
}

} // namespace wg::ui
