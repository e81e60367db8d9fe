#pragma once

#include "core/analysis/compare/sides.h"
#include "core/model/frame_origin.h"

namespace wg {

/// In ns, for a run or an iteration: a function of the user's, with the libraries that it calls.
struct FunctionChange {
    /// As the new side has it, if that does.
    SourceFrame source;
    Change own;
    /// What it waits for, if that is most of its time.
    std::optional<Awaited> awaited;
};

/// Those that changed by more than chance, the largest change first. None unless every run has stacks.
std::vector<FunctionChange> functionChangesOf(const Sides& sides, Standard standard);

} // namespace wg
