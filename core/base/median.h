#pragma once

#include <algorithm>
#include <vector>

namespace wg {

/// Of an even number of values, the lower of the middle two. There must be at least one.
template <typename Value, typename Allocator>
Value lowerMedianOf(std::vector<Value, Allocator> values) {
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace wg
