#pragma once

#include "core/analysis/compare/baseline.h"
#include "ui/common/fact_sheet.h"
#include "ui/document/document.h"

namespace wg::ui {

/// A kernel against the document's baseline. Hidden while there is none.
class BaselineSheet : public FactSheet {
    Q_OBJECT

public:
    explicit BaselineSheet(Document& document);

    void showKernel(NameId kernel);

Q_SIGNALS:
    void metricsChanged(const std::vector<wg::MetricChange>& changes);

private:
    void load();
    void fill(const BaselineChanges& changes);

    Document& m_document;
    std::optional<NameId> m_kernel;
    ReaderQueue m_reader;
};

} // namespace wg::ui
