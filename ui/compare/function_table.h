#pragma once

#include "core/analysis/compare/function_changes.h"
#include "ui/common/column_model.h"

#include <QTableView>

namespace wg::ui {

/// The host's functions that changed between two sides.
class FunctionTable : public QTableView {
    Q_OBJECT

public:
    FunctionTable();

    void showChanges(std::vector<FunctionChange> changes) { m_model.showRows(std::move(changes)); }

private:
    ColumnModel<FunctionChange> m_model;
};

} // namespace wg::ui
