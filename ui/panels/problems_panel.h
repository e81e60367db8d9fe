#pragma once

#include "core/analysis/summary/problems.h"
#include "ui/common/fact_sheet.h"
#include "ui/document/document.h"

namespace wg::ui {

/// The CUDA calls that failed, whether or not the program looked.
class ProblemsPanel : public FactSheet {
    Q_OBJECT

public:
    explicit ProblemsPanel(Document& document);

Q_SIGNALS:
    /// Once, if there are any.
    void found(int count, bool isAnyLate);

private:
    void refresh();

    Document& m_document;
    std::vector<Problem> m_problems;
    ReaderQueue m_reader;
};

} // namespace wg::ui
