#pragma once

#include "core/analysis/compare/tree_changes.h"
#include "core/output/table/column.h"
#include "core/output/table/report_format.h"

#include <ostream>

namespace wg {

/// A node, with what its columns need to know.
struct TreeRow {
    const operators::WorkTree* tree = nullptr;
    const Catalog* catalog = nullptr;
    std::size_t number = 0;

    [[nodiscard]] const operators::TreeNode& node() const { return tree->nodes[number]; }
};

/// Of the GPU's time; or of the host's, in a tree with no GPU work.
double shareOfAll(const TreeRow& row);

/// Those that this tree has something for have titles.
table::Columns<TreeRow> treeColumns(const operators::WorkTree& tree);
/// The same, with names that show their depth.
table::Columns<TreeRow> indentedTreeColumns(const operators::WorkTree& tree);
table::Columns<TreeChange> treeChangeColumns();

/// `mostChildren` is for each row; 0 is all, or for people those that matter.
void writeTree(std::ostream& out, const operators::WorkProfile& profile, const operators::WorkTree& tree,
               ReportFormat format, std::size_t mostChildren);

} // namespace wg
