#pragma once

#include "core/output/table/column.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"

#include <QAbstractTableModel>

namespace wg::ui {

/// Shows rows by a report's columns: those that have a title, with the name first.
template <typename Row>
class ColumnModel : public QAbstractTableModel {
public:
    explicit ColumnModel(table::Columns<Row> columns = {}) : m_columns(table::titled(std::move(columns))) {}

    /// Sorts them as the last ones were.
    void showRows(std::vector<Row> rows) {
        beginResetModel();
        m_rows = std::move(rows);
        sortRows();
        endResetModel();
    }
    /// With other columns, and in the order given.
    void showTable(table::Columns<Row> columns, std::vector<Row> rows) {
        beginResetModel();
        m_columns = table::titled(std::move(columns));
        m_rows = std::move(rows);
        m_sortColumn = -1;
        endResetModel();
    }

    [[nodiscard]] const std::vector<Row>& rows() const { return m_rows; }
    [[nodiscard]] const Row& row(int position) const { return m_rows.at(static_cast<std::size_t>(position)); }
    /// The column with this key, or with this title if it has no key.
    [[nodiscard]] std::optional<int> sectionOf(std::string_view id) const {
        const auto found = std::ranges::find(m_columns, id, &table::Column<Row>::id);
        return found == m_columns.end() ? std::nullopt : std::optional(static_cast<int>(found - m_columns.begin()));
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) {
            return {};
        }
        const table::Column<Row>& column = columnAt(index.column());
        const Row& shown = row(index.row());
        switch (role) {
        case Qt::DisplayRole: return oneLine(table::formatCell(column.quantity, column.shownIn(shown)));
        case Qt::TextAlignmentRole: return alignmentOf(column, &shown);
        case Qt::ToolTipRole: return tooltipOf(column, shown);
        default: return {};
        }
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
            return {};
        }
        switch (role) {
        case Qt::DisplayRole: return oneLine(columnAt(section).title);
        case Qt::TextAlignmentRole: return alignmentOf(columnAt(section), m_rows.empty() ? nullptr : &m_rows.front());
        default: return {};
        }
    }

    void sort(int column, Qt::SortOrder order) override {
        beginResetModel();
        m_sortColumn = column;
        m_sortOrder = order;
        sortRows();
        endResetModel();
    }

private:
    [[nodiscard]] const table::Column<Row>& columnAt(int section) const {
        return m_columns.at(static_cast<std::size_t>(section));
    }

    static QVariant alignmentOf(const table::Column<Row>& column, const Row* sample) {
        const bool goesByCell = column.quantity == table::Quantity::Any && sample != nullptr;
        return cellAlignment(table::isLeftAligned(column.quantity, goesByCell ? column.shownIn(*sample) : Cell()));
    }

    /// The whole of text that may not fit.
    static QVariant tooltipOf(const table::Column<Row>& column, const Row& shown) {
        if (column.quantity != table::Quantity::Name && column.quantity != table::Quantity::Any) {
            return {};
        }
        const Cell cell = column.valueIn(shown);
        const auto* text = std::get_if<std::string>(&cell);
        return text != nullptr ? asTooltip(oneLine(*text)) : QVariant();
    }

    void sortRows() {
        if (m_sortColumn < 0 || std::cmp_greater_equal(m_sortColumn, m_columns.size())) {
            return;
        }
        struct Keyed {
            Cell key;
            Row row;
        };
        // A key may be a long name, so each is made once.
        std::vector<Keyed> keyed;
        keyed.reserve(m_rows.size());
        for (Row& each : m_rows) {
            keyed.push_back({.key = columnAt(m_sortColumn).sortValueIn(each), .row = std::move(each)});
        }
        std::ranges::stable_sort(keyed, [this](const Keyed& a, const Keyed& b) {
            return m_sortOrder == Qt::AscendingOrder ? table::sortsBefore(a.key, b.key)
                                                     : table::sortsBefore(b.key, a.key);
        });
        std::ranges::transform(keyed, m_rows.begin(), [](Keyed& each) { return std::move(each.row); });
    }

    table::Columns<Row> m_columns;
    std::vector<Row> m_rows;
    /// Qt's -1 for none.
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace wg::ui
