#pragma once

#include "core/output/report/tree_report.h"

#include <QAbstractItemModel>

namespace wg::ui {

/// A profile, and its tree by some levels.
struct ShownTree {
    std::shared_ptr<const operators::WorkProfile> profile;
    std::shared_ptr<const operators::WorkTree> tree =
        std::make_shared<operators::WorkTree>(operators::WorkTree{.nodes = {operators::TreeNode()}});

    [[nodiscard]] const operators::TreeNode& node(std::size_t number) const { return tree->nodes[number]; }
    [[nodiscard]] const Catalog& catalog() const { return profile->session.catalog; }
    [[nodiscard]] TreeRow row(std::size_t number) const { return {tree.get(), &catalog(), number}; }
    /// The node that stands best for one of another tree: of the same name, under as many of the same rows as can be,
    /// and else the largest. The root if there is none.
    [[nodiscard]] std::size_t counterpartOf(const ShownTree& other, std::size_t number) const;
};

/// An index's `internalId` is its node.
class TreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    static constexpr int kSortRole = Qt::UserRole;

    void show(ShownTree shown);
    [[nodiscard]] QModelIndex indexOf(std::size_t node) const;
    [[nodiscard]] table::Quantity quantityOf(int section) const { return columnAt(section).quantity; }

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override {
        return static_cast<int>(m_columns.size());
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] const table::Column<TreeRow>& columnAt(int section) const {
        return m_columns.at(static_cast<std::size_t>(section));
    }

    ShownTree m_shown;
    table::Columns<TreeRow> m_columns;
    /// By node: its position among its siblings.
    std::vector<int> m_rows;
};

} // namespace wg::ui
