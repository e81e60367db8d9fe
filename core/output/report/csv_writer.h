#pragma once

#include "core/model/event.h"

#include <ostream>
#include <string>

namespace wg {

/// In quotes. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string quotedCsvCell(std::string_view text);

/// Writes one row at a time.
class CsvWriter {
public:
    explicit CsvWriter(std::ostream& out) : m_out(out) {}

    CsvWriter& text(std::string_view value);
    /// An unknown number is an empty cell.
    CsvWriter& number(MaybeInt value);
    CsvWriter& real(double value);
    /// A number that is spelt already.
    CsvWriter& digits(std::string_view number);
    void endRow();

private:
    std::ostream& m_out;
    std::string m_row;
    bool m_hasCells = false;
};

} // namespace wg
