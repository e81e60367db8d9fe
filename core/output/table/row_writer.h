#pragma once

#include "core/base/json.h"
#include "core/output/table/cell.h"
#include "core/output/table/report_format.h"

#include <memory>
#include <ostream>
#include <span>

// What each format implements. Reports use `Writer`, which knows their row type.
namespace wg::table {

/// What is around the rows.
struct Layout {
    /// These two are for the terminal.
    std::size_t indent = 0;
    bool hasHeader = true;
    /// JSON is one object: these fields, then the rows under that key.
    Json jsonFields = Json::object();
    std::string jsonKey = "rows";
};

struct Heading {
    /// The column's title or key, as the format wants.
    std::string label;
    Quantity quantity = Quantity::Text;
    std::size_t width = 0;
    std::string_view csvFormat;
};

struct Entry {
    Cell cell;
    bool applies = true;
    bool isBold = false;
};

class RowWriter {
public:
    virtual ~RowWriter() = default;

    /// One entry for each heading.
    virtual void add(std::span<const Entry> row) = 0;
    virtual void finish() {}
};

std::unique_ptr<RowWriter> makeTextRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout);
std::unique_ptr<RowWriter> makeCsvRows(std::ostream& out, std::vector<Heading> headings);
std::unique_ptr<RowWriter> makeJsonRows(std::ostream& out, std::vector<Heading> headings, const Layout& layout);
std::unique_ptr<RowWriter> makeMarkdownRows(std::ostream& out, std::vector<Heading> headings);
std::unique_ptr<RowWriter> makeHtmlRows(std::ostream& out, std::vector<Heading> headings);

inline std::unique_ptr<RowWriter> makeRowWriter(std::ostream& out, ReportFormat format, std::vector<Heading> headings,
                                                const Layout& layout) {
    switch (format) {
    case ReportFormat::Csv: return makeCsvRows(out, std::move(headings));
    case ReportFormat::Json: return makeJsonRows(out, std::move(headings), layout);
    case ReportFormat::Markdown: return makeMarkdownRows(out, std::move(headings));
    case ReportFormat::Html: return makeHtmlRows(out, std::move(headings));
    case ReportFormat::Table: break;
    }
    return makeTextRows(out, std::move(headings), layout);
}

/// For people: on one line, and a name cut to its width.
std::string printedText(const Heading& heading, const Cell& cell);
Json cellJson(Quantity quantity, const Cell& cell);

} // namespace wg::table
