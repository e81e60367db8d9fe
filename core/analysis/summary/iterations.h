#pragma once

#include "core/analysis/summary/range_instances.h"

namespace wg {

/// The iterations of a program's main loop.
struct Iterations {
    /// What one iteration does with a kernel.
    struct Launches {
        std::int64_t count = 0;
        /// Of the first.
        MaybeInt gridBlocks;

        bool operator==(const Launches&) const = default;
    };

    /// Each starts where the one before it ends. Empty if no loop was found.
    PagedArray<TimeSpan> spans;
    /// The range that marks them, without its counter. Empty if they were found from the kernels.
    std::string range;
    /// If so, the loop's kernels by full name. The last iteration then lacks whatever pause follows the others.
    std::map<std::string, Launches> kernels;

    [[nodiscard]] bool isMarkedBy(const Name& name) const;
    /// Whether an iteration of this loop is the same piece of work as an iteration of that one.
    [[nodiscard]] bool isSameLoop(const Iterations& other) const;
    /// "the range 'step'", or "the repeating kernels".
    [[nodiscard]] std::string describeSource() const;
};

bool soundsLikeAnIteration(std::string_view name);

/// From the range that covers most of the work and repeats; or else from the optimizer's steps, or the repeating
/// sequence of kernels.
Iterations findIterations(SessionReader& reader);

/// From the outermost instances on the thread that has the most.
Iterations iterationsOf(const PagedArray<RangeInstance>& instances, std::string range);

} // namespace wg
