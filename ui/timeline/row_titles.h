#pragma once

#include "core/timeline/timeline_tree.h"

#include <QCoreApplication>

namespace wg::ui {

/// What the timeline calls its rows.
class RowTitles {
    Q_DECLARE_TR_FUNCTIONS(RowTitles)

public:
    /// Of a row that is not called after its name, stream or device.
    static QString kindTitle(RowKind kind, const Track& track);
    static QString title(const Session& session, const TreeNode& node);
    /// With its device or thread, for a row that is shown away from its group.
    static QString fullTitle(const Session& session, const TreeNode& node);
    /// Of a group that leaves out so many of its children. A folded one shows it in place of bars, so as not to look
    /// idle.
    static QString foldedNote(const TreeNode& node, std::size_t leftOut);
    static QString tooltip(const Session& session, const TreeNode& node);

private:
    static QString rowTitle(const Catalog& catalog, const Row& row);
};

} // namespace wg::ui
