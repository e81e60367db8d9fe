#pragma once

#include "core/analysis/compare/kernel_changes.h"
#include "ui/document/document.h"
#include "ui/kernel/section.h"

class QAction;
class QLabel;

namespace wg::ui {

class BarList;
class FactSheet;
class MemoryDiagram;
class MetricTable;
class OccupancyCharts;
class RooflineChart;

/// The sections of the Kernel panel that show a `KernelReport`. Each that lacks its data offers to collect it.
class CounterSections : public QObject {
    Q_OBJECT

public:
    explicit CounterSections(Document& document);

    void show(const KernelReport& report);
    /// Against the baseline.
    void showChanges(const std::vector<MetricChange>& changes);
    [[nodiscard]] QAction* exportAction() const { return m_export; }

private:
    void offer(Section& section, const QString& reason, MetricRequest request);
    void showPeaks(const KernelFacts& facts);
    void showOccupancy(const KernelFacts& facts);
    void showStalls(const KernelReport& report);

    Document& m_document;
    NameId m_kernel{};
    BarList* m_peakBars;
    RooflineChart* m_rooflineChart;
    BarList* m_occupancyBars;
    QLabel* m_occupancyNote;
    OccupancyCharts* m_occupancyCharts;
    MemoryDiagram* m_memoryDiagram;
    BarList* m_stallBars;
    FactSheet* m_hotLines;
    MetricTable* m_table;
    QAction* m_export = nullptr;

public:
    /// For the panel to place, which then owns them.
    Section* const peaks;
    Section* const roofline;
    Section* const occupancy;
    Section* const memory;
    Section* const stalls;
    Section* const hotLines;
    Section* const metrics;
};

} // namespace wg::ui
