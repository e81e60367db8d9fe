#pragma once

#include "ui/common/fact_sheet.h"
#include "ui/common/widgets.h"
#include "ui/document/document.h"
#include "ui/panels/duration_charts.h"

#include <QStackedWidget>

namespace wg::ui {

/// The kernel last chosen, at first the largest: how it was launched and how long it takes.
class KernelPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit KernelPanel(Document& document);

private:
    void showKernel(NameId name);
    void refresh();
    void describeDurations();
    void describeLaunch(const Launch& launch, bool isSelected);

    Document& m_document;
    const SummaryRow* m_kernel = nullptr;
    std::optional<KernelProfile> m_profile;
    FactSheet* m_durations;
    DurationCharts* m_charts;
    FactSheet* m_launch;
    ReaderQueue m_reader;
};

} // namespace wg::ui
