#pragma once

#include "core/analysis/host/call_tree.h"

#include <QAbstractItemModel>

namespace wg::ui {

/// A profile and its calls in one direction.
struct ShownCalls {
    std::shared_ptr<const host::HostProfile> profile = std::make_shared<host::HostProfile>();
    host::CallTree tree{host::CallNode()};

    [[nodiscard]] const host::Frame& frameOf(std::uint32_t node) const {
        return profile->table.frames[tree[node].frame];
    }
};

/// An index's `internalId` is its node.
class CallTreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Function, Place, Share, Total, Self, Idle, Waiting, ColumnCount };
    static constexpr int kSortRole = Qt::UserRole;

    void show(ShownCalls calls);
    [[nodiscard]] const ShownCalls& calls() const { return m_calls; }

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return ColumnCount; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    ShownCalls m_calls;
    /// By node: its position among its siblings.
    std::vector<int> m_rows;
};

} // namespace wg::ui
