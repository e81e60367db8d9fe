#pragma once

#include "core/model/event.h"

#include <ostream>
#include <string>

namespace wg {

/// Writes one row at a time. Text that a spreadsheet would run as a formula gets a leading apostrophe.
class CsvWriter {
public:
    explicit CsvWriter(std::ostream& out) : m_out(out) {}

    CsvWriter& text(std::string_view value);
    /// An unknown number is an empty cell.
    CsvWriter& number(MaybeInt value);
    CsvWriter& real(double value);
    void endRow();

private:
    void separate();

    std::ostream& m_out;
    std::string m_row;
    bool m_hasCells = false;
};

} // namespace wg
