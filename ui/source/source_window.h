#pragma once

#include "core/model/source_frame.h"

#include <span>

namespace wg::ui {

class FactSheet;

/// Lists a call stack. With `isHere`, frames whose files are on this machine lead to their lines.
void addStack(FactSheet& sheet, std::span<const SourceFrame> frames, bool isHere);

} // namespace wg::ui
