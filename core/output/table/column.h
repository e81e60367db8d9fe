#pragma once

#include "core/output/table/cell.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <vector>

// A report declares its columns once. The terminal's table, CSV, JSON, Markdown and the window's model follow.
namespace wg::table {

/// As `cell = toCell(value)`, but a text keeps its room. That matters where one cell serves a million rows.
template <typename Value>
void assign(Cell& cell, Value&& value) {
    using Plain = std::remove_cvref_t<Value>;
    if constexpr (std::integral<Plain>) {
        cell = static_cast<std::int64_t>(value);
    } else if constexpr (std::convertible_to<Plain, std::string_view>) {
        auto* text = std::get_if<std::string>(&cell);
        (text != nullptr ? *text : cell.emplace<std::string>()) = std::forward<Value>(value);
    } else if constexpr (requires { value.has_value(); }) {
        if (value) {
            assign(cell, *std::forward<Value>(value));
        } else {
            cell = std::monostate();
        }
    } else {
        cell = toCell(std::forward<Value>(value));
    }
}

/// Takes a function or a member of `Row` that gives text, a number, an optional one, or a `Cell`.
template <typename Row>
class CellFunction {
public:
    CellFunction() = default;
    template <std::invocable<const Row&> Function>
    CellFunction(Function function) // NOLINT(google-explicit-constructor)
        : m_fill([get = std::move(function)](const Row& row, Cell& cell) { assign(cell, std::invoke(get, row)); }) {}

    explicit operator bool() const { return static_cast<bool>(m_fill); }
    void fill(const Row& row, Cell& cell) const { m_fill(row, cell); }
    Cell operator()(const Row& row) const {
        Cell cell;
        fill(row, cell);
        return cell;
    }

private:
    std::function<void(const Row&, Cell&)> m_fill;
};

template <typename Row>
struct Column {
    /// In CSV and JSON. A column with no key is only for people.
    std::string key;
    /// In the terminal, Markdown and the window. A column with no title is only for CSV and JSON.
    std::string title;
    Quantity quantity = Quantity::Text;
    /// Characters in a terminal, or 0 to fit the first rows. For a `Name`, where it is cut, or 0 for 120.
    std::size_t width = 0;
    /// How CSV spells a number with a fraction.
    std::string_view csvFormat = "{}";
    CellFunction<Row> value;
    /// What people see, where that is not the value: a short name, or a figure with its own unit.
    CellFunction<Row> shown;
    /// What the window sorts by, where that is not the value, or for text what is shown.
    CellFunction<Row> sortValue;
    /// For a column that only some rows have. The others have an empty cell, and no key in JSON.
    std::function<bool(const Row&)> appliesTo;
    /// Bold in Markdown.
    std::function<bool(const Row&)> isBold;

    // SQL can name a column with the empty string, so one with neither a key nor a title is in every format.
    [[nodiscard]] bool isData() const { return !key.empty() || title.empty(); }
    [[nodiscard]] bool isShown() const { return !title.empty() || key.empty(); }
    [[nodiscard]] bool applies(const Row& row) const { return !appliesTo || appliesTo(row); }
    [[nodiscard]] const CellFunction<Row>& forData() const { return value ? value : shown; }
    [[nodiscard]] const CellFunction<Row>& forPeople() const { return shown ? shown : value; }
    [[nodiscard]] Cell valueIn(const Row& row) const { return evaluate(forData(), row); }
    [[nodiscard]] Cell shownIn(const Row& row) const { return evaluate(forPeople(), row); }
    [[nodiscard]] Cell sortValueIn(const Row& row) const {
        if (sortValue) {
            return evaluate(sortValue, row);
        }
        return isLeftAligned(quantity) ? shownIn(row) : valueIn(row);
    }
    /// Its key, or its title if it has none.
    [[nodiscard]] std::string_view id() const { return key.empty() ? title : key; }

private:
    [[nodiscard]] Cell evaluate(const CellFunction<Row>& function, const Row& row) const {
        return applies(row) ? function(row) : Cell();
    }
};

template <typename Row>
using Columns = std::vector<Column<Row>>;

template <typename Row>
Column<Row>& columnOf(Columns<Row>& columns, std::string_view id) {
    const auto found = std::ranges::find(columns, id, &Column<Row>::id);
    if (found == columns.end()) {
        throw std::logic_error("No column is called " + std::string(id));
    }
    return *found;
}

/// For a view that has only some of the columns, or another order.
template <typename Row>
Columns<Row> pick(Columns<Row> columns, std::initializer_list<std::string_view> ids) {
    Columns<Row> picked;
    picked.reserve(ids.size());
    for (const std::string_view id : ids) {
        picked.push_back(columnOf(columns, id));
    }
    return picked;
}

template <typename Row>
Columns<Row> without(Columns<Row> columns, std::initializer_list<std::string_view> ids) {
    for (const std::string_view id : ids) {
        columns.erase(columns.begin() + (&columnOf(columns, id) - columns.data()));
    }
    return columns;
}

/// Those that have a title, with the name first.
template <typename Row>
Columns<Row> titled(Columns<Row> columns) {
    std::erase_if(columns, [](const Column<Row>& column) { return !column.isShown(); });
    if (const auto name = std::ranges::find(columns, Quantity::Name, &Column<Row>::quantity); name != columns.end()) {
        std::rotate(columns.begin(), name, name + 1);
    }
    return columns;
}

} // namespace wg::table
