#include "core/output/table/cell.h"

#include "core/base/text.h"

#include <cmath>

namespace wg::table {
namespace {

std::optional<double> realIn(const Cell& cell) {
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return static_cast<double>(*integer);
    }
    const auto* real = std::get_if<double>(&cell);
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

std::int64_t integerIn(const Cell& number) {
    const auto* integer = std::get_if<std::int64_t>(&number);
    return integer != nullptr ? *integer : std::llround(std::get<double>(number));
}

} // namespace

std::string formatCell(Quantity quantity, const Cell& cell) {
    if (const auto* text = std::get_if<std::string>(&cell)) {
        return *text;
    }
    const std::optional<double> real = realIn(cell);
    if (!real) {
        return {};
    }
    switch (quantity) {
    case Quantity::Count: return formatCount(integerIn(cell));
    case Quantity::Duration: return formatDuration(*real);
    case Quantity::Time: return formatSeconds(integerIn(cell));
    case Quantity::Bytes: return formatBytes(integerIn(cell));
    case Quantity::Share: return formatShare(*real);
    case Quantity::Flag: return *real != 0 ? "yes" : "no";
    default: return textOf(cell);
    }
}

bool isLeftAligned(Quantity quantity, const Cell& cell) {
    if (quantity == Quantity::Any) {
        return std::holds_alternative<std::string>(cell);
    }
    return quantity == Quantity::Text || quantity == Quantity::Name || quantity == Quantity::Flag;
}

bool sortsBefore(const Cell& a, const Cell& b) {
    const bool mixesIntegerAndReal = a.index() != b.index() && realIn(a) && realIn(b);
    return mixesIntegerAndReal ? *realIn(a) < *realIn(b) : a < b;
}

} // namespace wg::table
