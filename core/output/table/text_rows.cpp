#include "core/base/text.h"
#include "core/output/table/escaping.h"
#include "core/output/table/row_writer.h"

#include <fmt/format.h>

namespace wg::table {
namespace {

constexpr std::size_t kUsualNameWidth = 120;
constexpr std::size_t kMeasuredRows = 1000;
/// One long cell of a user's SQL should not push the other columns off the screen.
constexpr std::size_t kWidestAnyColumn = 60;

std::size_t charactersIn(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// Holds the first rows back only if a column's width depends on them.
class TextRows : public RowWriter {
public:
    TextRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout)
        : m_out(out), m_headings(std::move(headings)), m_indent(layout.indent), m_texts(m_headings.size()) {
        for (std::size_t column = 0; const Heading& heading : m_headings) {
            const bool isLeft = isLeftAligned(heading.quantity);
            const bool endsLine = isLeft && column + 1 == m_headings.size();
            m_places.push_back({.width = endsLine ? 0 : heading.width,
                                .isMeasured = !endsLine && heading.width == 0,
                                .isLeft = isLeft});
            m_texts[column++] = printable(heading.label);
        }
        m_isMeasuring = std::ranges::any_of(m_places, &Place::isMeasured);
        if (layout.hasHeader) {
            takeLine();
        }
    }

    void add(std::span<const Entry> row) override {
        for (std::size_t column = 0; column < row.size(); ++column) {
            m_texts[column] = printedText(m_headings[column], row[column].cell);
            if (m_isMeasuring && isLeftAligned(m_headings[column].quantity, row[column].cell)) {
                m_places[column].isLeft = true;
            }
        }
        takeLine();
    }

    void finish() override { writeHeldLines(); }

private:
    struct Place {
        std::size_t width = 0;
        bool isMeasured = false;
        bool isLeft = false;
    };

    void takeLine() {
        if (!m_isMeasuring) {
            writeLine(m_texts);
            return;
        }
        for (std::size_t column = 0; column < m_places.size(); ++column) {
            Place& place = m_places[column];
            if (place.isMeasured) {
                place.width = std::max(place.width, charactersIn(m_texts[column]));
            }
            if (m_headings[column].quantity == Quantity::Any) {
                place.width = std::min(place.width, kWidestAnyColumn);
            }
        }
        m_held.push_back(m_texts);
        if (m_held.size() == kMeasuredRows) {
            writeHeldLines();
        }
    }

    void writeHeldLines() {
        m_isMeasuring = false;
        for (const std::vector<std::string>& texts : std::exchange(m_held, {})) {
            writeLine(texts);
        }
    }

    /// A fixed width has room to spare, unless a number ends just where text starts.
    [[nodiscard]] std::size_t gapBefore(std::size_t column) const {
        if (column == 0) {
            return m_indent;
        }
        const Place& before = m_places[column - 1];
        const Place& place = m_places[column];
        const bool isTight = before.isMeasured || place.isMeasured || (!before.isLeft && place.isLeft);
        return isTight ? 2 : 1;
    }

    void writeLine(const std::vector<std::string>& texts) {
        m_line.clear();
        for (std::size_t column = 0; column < texts.size(); ++column) {
            const Place& place = m_places[column];
            const std::size_t padding = place.width - std::min(charactersIn(texts[column]), place.width);
            m_line.append(gapBefore(column) + (place.isLeft ? 0 : padding), ' ');
            m_line.append(texts[column]).append(place.isLeft ? padding : 0, ' ');
        }
        m_line.erase(m_line.find_last_not_of(' ') + 1);
        m_line += '\n';
        m_out << m_line;
    }

    std::ostream& m_out;
    std::vector<Heading> m_headings;
    std::size_t m_indent;
    std::vector<Place> m_places;
    bool m_isMeasuring = false;
    std::vector<std::vector<std::string>> m_held;
    std::vector<std::string> m_texts;
    std::string m_line;
};

} // namespace

std::string printedText(const Heading& heading, const Cell& cell) {
    std::string text = formatCell(heading.quantity, cell);
    if (std::holds_alternative<std::string>(cell) && !isPlainAscii(text)) {
        text = printable(text);
    }
    const std::size_t longest = heading.width == 0 ? kUsualNameWidth : heading.width;
    if (heading.quantity == Quantity::Name && text.size() > longest) {
        text = fmt::format("{:.{}}", text, longest);
    }
    return text;
}

std::unique_ptr<RowWriter> makeTextRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout) {
    return std::make_unique<TextRows>(out, std::move(headings), layout);
}

} // namespace wg::table
