#pragma once

#include "core/timeline/timeline_tree.h"
#include "ui/document/document.h"

#include <QCoreApplication>

namespace wg::ui {

/// The percentages beside a GPU's rows. They are the headline's: of the same stretch, and rounded alike.
class RowShares {
    Q_DECLARE_TR_FUNCTIONS(RowShares)

public:
    /// The same note in ever fewer words. Empty if the row has none.
    static QStringList notes(const Document& document, const TreeNode& node);
    /// For the row's tooltip.
    static QString explanation(const Document& document, const TreeNode& node);
};

} // namespace wg::ui
