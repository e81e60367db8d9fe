#include "ui/compare/function_table.h"

#include "core/output/report/change_columns.h"
#include "ui/common/widgets.h"

#include <QHeaderView>

namespace wg::ui {

FunctionTable::FunctionTable() : m_model(functionChangeColumns()) {
    setAccessibleName(tr("Host functions that changed"));
    setModel(&m_model);
    setUpTable(*this);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
}

} // namespace wg::ui
