#pragma once

#include "core/analysis/compare/sides.h"

namespace wg::ui {

/// What the user asked to compare.
struct CompareRequest {
    Both<std::vector<std::filesystem::path>> files;
    Both<Limits> limits;
    Basis basis = Basis::Automatic;
    /// Sessions that exist only in memory, by the name that stands for them in `files`.
    std::map<std::filesystem::path, SessionPtr> merged;
};

} // namespace wg::ui
