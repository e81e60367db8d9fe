#include "ui/kernel/counter_sections.h"

#include "core/model/metric_catalogue.h"
#include "core/output/report/metrics_report.h"
#include "ui/common/fact_sheet.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/file_writing.h"
#include "ui/kernel/bar_list.h"
#include "ui/kernel/memory_diagram.h"
#include "ui/kernel/metric_table.h"
#include "ui/kernel/occupancy_charts.h"
#include "ui/kernel/roofline_chart.h"

#include <QAction>
#include <QLabel>
#include <QTableView>

namespace wg::ui {
namespace {

constexpr std::size_t kMostParts = 3;
constexpr std::size_t kMostStalls = 6;
constexpr std::size_t kMostHotLines = 5;

BarList::Bar barOf(const Portion& portion, bool isDetail) {
    return {oneLine(portion.title), portion.percent,
            oneLine(MetricCatalogue::instance().meaningOf(portion.metric)) + ".\n" + oneLine(portion.metric), isDetail};
}

} // namespace

CounterSections::CounterSections(Document& document)
    : m_document(document), m_peakBars(new BarList(tr("Share of peak"))), m_rooflineChart(new RooflineChart),
      m_occupancyBars(new BarList(tr("Occupancy"))), m_occupancyNote(plainLabel()),
      m_occupancyCharts(new OccupancyCharts), m_memoryDiagram(new MemoryDiagram),
      m_stallBars(new BarList(tr("Stall reasons"))), m_hotLines(new FactSheet), m_table(new MetricTable),
      peaks(new Section(tr("Share of peak"), {m_peakBars})), roofline(new Section(tr("Roofline"), {m_rooflineChart})),
      occupancy(new Section(tr("Occupancy"), {m_occupancyBars, m_occupancyNote, m_occupancyCharts})),
      memory(new Section(tr("Memory"), {m_memoryDiagram})), stalls(new Section(tr("Stall reasons"), {m_stallBars})),
      hotLines(new Section(tr("Hot lines"), {m_hotLines})), metrics(new Section(tr("All metrics"), {m_table})) {
    m_occupancyNote->setWordWrap(true);
    m_occupancyNote->setAccessibleName(tr("Occupancy limit"));
    m_hotLines->setAccessibleName(tr("Hot lines"));
    m_hotLines->fitToContent(0);
    m_export = addCsvExport(m_table->table(), document, [this]() -> CsvJob {
        return [kernel = KernelEntry{m_kernel}](std::ostream& out, SessionReader& reader, const Progress&) {
            writeMetrics(out, reader, {&kernel, 1}, ReportFormat::Csv);
        };
    });
    m_export->setEnabled(false);
}

void CounterSections::offer(Section& section, const QString& reason, MetricRequest request) {
    request.onlyKernel = m_kernel;
    section.showMissing(reason, tr("Collect…"), [this, request] { m_document.askToCollect(request); });
}

void CounterSections::show(const KernelReport& report) {
    m_export->setEnabled(!report.counters.metrics.empty());
    const KernelFacts& facts = report.facts;
    m_kernel = report.kernel;
    for (Section* section : {peaks, roofline, occupancy, memory, stalls, hotLines, metrics}) {
        section->showContent();
    }
    showPeaks(facts);
    showOccupancy(facts);
    showStalls(report);
    if (facts.roofline) {
        m_rooflineChart->plot(*facts.roofline);
    } else if (facts.hasNoFlops) {
        roofline->showMissing(tr("No floating-point operations were counted in this kernel."));
    } else {
        offer(*roofline, tr("Shows FLOP/s against arithmetic intensity."), {{"roofline"}});
    }
    if (facts.traffic != MemoryTraffic()) {
        m_memoryDiagram->setTraffic(facts.traffic);
    } else {
        offer(*memory, tr("Shows the traffic and hit rate of each cache."), {{"memory"}});
    }
    m_table->setMetrics(report.counters);
    if (report.counters.metrics.empty()) {
        offer(*metrics, tr("No counters have been collected yet."), {{"full"}});
    }
}

void CounterSections::showChanges(const std::vector<MetricChange>& changes) {
    m_table->setChanges(changes);
}

void CounterSections::showPeaks(const KernelFacts& facts) {
    std::vector<BarList::Bar> bars;
    const auto addSide = [&](const QString& title, MaybeReal percent, const char* metric,
                             std::span<const BusyUnit> parts) {
        if (percent) {
            bars.push_back(barOf({title.toStdString(), *percent, metric}, false));
        }
        for (const Portion& part : parts.first(std::min(parts.size(), kMostParts))) {
            bars.push_back(barOf(part, percent.has_value()));
        }
    };
    addSide(tr("Compute"), facts.computePercent, "sm__throughput.avg.pct_of_peak_sustained_elapsed", facts.pipes);
    addSide(tr("Memory"), facts.memoryPercent, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
            facts.memoryUnits);
    if (bars.empty()) {
        offer(*peaks, tr("Shows compute and memory throughput."), {{"basic"}});
    }
    m_peakBars->setBars(std::move(bars));
}

void CounterSections::showOccupancy(const KernelFacts& facts) {
    std::vector<BarList::Bar> bars;
    if (facts.theoreticalOccupancyPercent) {
        bars.push_back(
            {tr("Theoretical"), *facts.theoreticalOccupancyPercent,
             tr("The warps per SM that this launch configuration allows, as a share of the GPU's maximum.")});
    }
    if (facts.achievedOccupancyPercent) {
        bars.push_back(barOf({tr("Achieved").toStdString(), *facts.achievedOccupancyPercent,
                              "sm__warps_active.avg.pct_of_peak_sustained_active"},
                             false));
    }
    m_occupancyBars->setBars(std::move(bars));
    const LaunchFit& fit = facts.fit;
    m_occupancyCharts->setVisible(fit.occupancy.has_value());
    if (!fit.occupancy) {
        m_occupancyNote->setText(oneLine(fit.obstacle));
        return;
    }
    QString note = tr("An SM holds %1 of its %2 warps").arg(fit.occupancy->warps).arg(fit.sm->maxWarps);
    note += fit.occupancy->share < 1 ? tr(", limited by %1.").arg(qs(nameOf(fit.occupancy->limiter()))) : ".";
    if (fit.waves()) {
        note +=
            tr(" The grid is %1 waves of %2 blocks.").arg(*fit.waves(), 0, 'f', 2).arg(countText(*fit.waveBlocks()));
    }
    m_occupancyNote->setText(note);
    m_occupancyCharts->plot(fit);
}

void CounterSections::showStalls(const KernelReport& report) {
    std::vector<BarList::Bar> bars;
    for (const Stall& stall : std::span(report.facts.stalls).first(std::min(report.facts.stalls.size(), kMostStalls))) {
        bars.push_back(barOf(stall, false));
        bars.back().tooltip += stall.fix.empty() ? QString() : '\n' + qs(stall.fix);
    }
    if (bars.empty()) {
        offer(*stalls, tr("Shows what the warps wait for."), {{"full"}});
    }
    m_stallBars->setBars(std::move(bars));

    const HotCode& hot = report.hotCode;
    if (hot.code.instructions.empty()) {
        offer(*hotLines, tr("Shows stalls by source line, from PC sampling."), {.samplesPcs = true});
        return;
    }
    m_hotLines->begin();
    for (const HotLine& line : std::span(hot.lines).first(std::min(hot.lines.size(), kMostHotLines))) {
        m_hotLines->addFact(
            tr("%1, line %2").arg(shareText(hot.shareOfAll(line))).arg(line.line),
            oneLine(line.text.empty() ? line.file : line.text.substr(0, 80)),
            [this, place = FaultPlace{{line.file, line.line}}] { Q_EMIT m_document.sourceRequested(place); });
    }
    if (hot.lines.empty()) {
        m_hotLines->addParagraph(tr("The kernel was built without -lineinfo."));
        m_hotLines->addFact(tr("Samples"), tr("Show them by instruction"),
                            [this] { Q_EMIT m_document.sourceRequested({}); });
    }
    m_hotLines->finish();
}

} // namespace wg::ui
