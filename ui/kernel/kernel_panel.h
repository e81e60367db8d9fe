#pragma once

#include "core/analysis/bottlenecks/run_gains.h"
#include "ui/kernel/baseline_sheet.h"
#include "ui/kernel/counter_sections.h"
#include "ui/kernel/duration_charts.h"

#include <QStackedWidget>

class QComboBox;
class QToolBar;

namespace wg::ui {

/// The kernel last chosen, at first the largest: what limits it, what to change, and the evidence.
class KernelPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit KernelPanel(Document& document);

    [[nodiscard]] bool hasKernels() const { return m_name.has_value(); }
    [[nodiscard]] QAction* collectAction() const { return m_collect; }

Q_SIGNALS:
    void reportChanged(const wg::KernelReport& report);

private:
    void fillToolBar();
    void showKernel(NameId name);
    [[nodiscard]] std::optional<EventId> selectedLaunch() const;
    void loadReport();
    void showReport();
    void showVerdict();
    void showAdvice(const Advice& advice);
    void showDurations();
    void showLaunch();

    Document& m_document;
    std::optional<NameId> m_name;
    /// Null if the kernel has no durations.
    const SummaryRow* m_row = nullptr;
    std::optional<KernelProfile> m_profile;
    std::optional<KernelReport> m_report;
    QToolBar* m_toolBar;
    QComboBox* m_chooser;
    QAction* m_collect;
    FactSheet* m_verdict;
    BaselineSheet* m_baseline;
    CounterSections m_sections;
    FactSheet* m_durations;
    DurationCharts* m_charts;
    Section* m_durationSection;
    FactSheet* m_launch;
    /// Only the thread of `m_reportReader` touches these two.
    std::optional<PageFaults> m_pageFaults;
    bottlenecks::RunGains m_runGains;
    ReaderQueue m_profileReader;
    ReaderQueue m_reportReader;
};

} // namespace wg::ui
