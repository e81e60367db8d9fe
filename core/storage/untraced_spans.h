#pragma once

#include "core/model/untraced.h"
#include "core/storage/index/index_top.h"

namespace wg {

/// By process, and then in time order. Those of one process do not overlap.
std::vector<UntracedSpan> readUntracedSpans(const Database& database, const Catalog& catalog, const IndexTop& index);

} // namespace wg
