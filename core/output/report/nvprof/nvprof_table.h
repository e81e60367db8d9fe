#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

namespace wg::nvprof {

/// The first four are in the order of their size.
enum class TimeUnit : std::uint8_t { Ns, Us, Ms, S, PerColumn, PerValue };

struct TableStyle {
    bool isCsv = false;
    TimeUnit timeUnit = TimeUnit::PerValue;
};

enum class Measure : std::uint8_t { Text, Count, Percent, Time, Size, Rate };

struct Column {
    std::string_view title;
    Measure measure = Measure::Text;
    /// In a text table; the last column has none.
    int width = 8;
};

/// Times are in ns, sizes in bytes and rates in bytes a second.
using Value = std::variant<std::monostate, double, std::string>;
using Line = std::vector<Value>;

/// Prints as nvprof does, because scripts parse it.
class Table {
public:
    Table(std::ostream& out, TableStyle style, std::vector<Column> columns);

    /// A column's unit follows from the largest value that it is shown before the heading.
    void fitUnitsTo(const Line& line);
    void writeHeading() const;
    void write(const Line& line) const;

private:
    [[nodiscard]] bool hasUnitsRow() const { return m_style.isCsv || m_style.timeUnit != TimeUnit::PerValue; }
    [[nodiscard]] std::size_t unitOf(std::size_t column) const;
    [[nodiscard]] std::string number(std::size_t column, double value) const;
    void writeCells(const std::vector<std::string>& cells) const;

    std::ostream& m_out;
    TableStyle m_style;
    std::vector<Column> m_columns;
    std::vector<double> m_largest;
};

} // namespace wg::nvprof
