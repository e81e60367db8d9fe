#pragma once

#include "core/model/arguments.h"

namespace wg {

/// PyTorch writes an operator's numbers and shapes into the text of its NVTX range, as in
/// "aten::mm, op_id = 7, sizes = [[2, 3], [3, 4]]", which would make every call a name of its own. This adds them to
/// `arguments` and gives the name. Any other text comes back whole.
std::string_view splitPyTorchNvtx(std::string_view text, Arguments& arguments);

} // namespace wg
