#pragma once

#include "core/output/table/text_page.h"

#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace wg::page {

/// A document that has no script and loads nothing, in the reader's light or dark theme.
void writeWebPage(std::ostream& out, std::string_view title, const std::function<void(table::TextPage&)>& writeBody);

void writeWarningBoxes(std::ostream& out, std::span<const std::string> warnings);

} // namespace wg::page
