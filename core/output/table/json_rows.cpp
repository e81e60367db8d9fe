#include "core/output/table/escaped_texts.h"
#include "core/output/table/escaping.h"
#include "core/output/table/row_writer.h"
#include "core/output/table/text_buffer.h"

#include <cmath>

namespace wg::table {
namespace {

/// A row to a line. It builds no object for a row, which would cost more than reading the row did.
class JsonRows : public RowWriter {
public:
    JsonRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout)
        : m_out(out), m_headings(std::move(headings)) {
        for (const Heading& heading : m_headings) {
            m_keys.push_back(',' + dump(heading.label, -1) + ':');
        }
        m_out << '{';
        for (const auto& field : layout.jsonFields.items()) {
            m_out << dump(field.key(), -1) << ": " << dump(field.value(), -1) << ", ";
        }
        m_out << dump(layout.jsonKey, -1) << ": [";
    }

    void add(std::span<const Entry> row) override {
        m_line.add(std::exchange(m_isFirst, false) ? "\n{" : ",\n{");
        bool isFirstKey = true;
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (row[column].applies) {
                m_line.add(std::string_view(m_keys[column]).substr(std::exchange(isFirstKey, false) ? 1 : 0));
                append(m_headings[column].quantity, row[column].cell);
            }
        }
        m_line.add('}');
        m_line.moveTo(m_out);
    }

    void finish() override { m_out << "\n]}\n"; }

private:
    void append(Quantity quantity, const Cell& cell) {
        const auto* integer = std::get_if<std::int64_t>(&cell);
        if (std::holds_alternative<std::monostate>(cell)) {
            m_line.add("null");
        } else if (integer != nullptr && quantity != Quantity::Flag) {
            m_line.add(*integer);
        } else if (const auto* text = std::get_if<std::string>(&cell)) {
            m_line.add(quantity == Quantity::List ? *text : m_escaped(*text));
        } else {
            m_line.add(dump(cellJson(quantity, cell), -1));
        }
    }

    std::ostream& m_out;
    std::vector<Heading> m_headings;
    /// Each with a comma before it, and a colon after.
    std::vector<std::string> m_keys;
    EscapedTexts m_escaped{jsonString};
    TextBuffer m_line;
    bool m_isFirst = true;
};

} // namespace

Json cellJson(Quantity quantity, const Cell& cell) {
    constexpr double kLargestExact = 9e15;
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return quantity == Quantity::Flag ? Json(*integer != 0) : Json(*integer);
    }
    if (const auto* real = std::get_if<double>(&cell)) {
        const bool isWhole = *real == std::round(*real) && std::abs(*real) < kLargestExact;
        return quantity == Quantity::Metric && isWhole ? Json(std::llround(*real)) : Json(*real);
    }
    const auto* text = std::get_if<std::string>(&cell);
    if (text == nullptr) {
        return {};
    }
    return quantity == Quantity::List ? Json::parse(*text) : Json(*text);
}

std::unique_ptr<RowWriter> makeJsonRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout) {
    return std::make_unique<JsonRows>(out, std::move(headings), layout);
}

} // namespace wg::table
