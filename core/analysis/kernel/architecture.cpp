#include "core/analysis/kernel/architecture.h"

#include <array>

namespace wg {

const Architecture* findArchitecture(MaybeInt major, MaybeInt minor) {
    static constexpr auto kKnown = std::to_array<Architecture>({
        {3, 5, 64, 16, 48, 192, 0},
        {3, 7, 64, 16, 112, 192, 64, 131072},
        {5, 0, 64, 32, 64, 128, 4},
        {5, 2, 64, 32, 96, 128, 4},
        {5, 3, 64, 32, 64, 128, 4, 65536, 32768},
        {6, 0, 64, 32, 64, 64, 32},
        {6, 1, 64, 32, 96, 128, 4},
        {6, 2, 64, 32, 64, 128, 4, 65536, 32768},
        {7, 0, 64, 32, 96, 64, 32},
        {7, 2, 64, 32, 96, 64, 0},
        {7, 5, 32, 16, 64, 64, 2},
        {8, 0, 64, 32, 164, 64, 32},
        {8, 6, 48, 16, 100, 128, 2},
        {8, 7, 48, 16, 164, 128, 0},
        {8, 8, 48, 16, 100, 128, 0},
        {8, 9, 48, 24, 100, 128, 2},
        {9, 0, 64, 32, 228, 128, 64},
        {10, 0, 64, 32, 228, 128, 64},
        {10, 1, 48, 24, 228, 128, 0},
        {10, 3, 64, 32, 228, 128, 0},
        {11, 0, 48, 24, 228, 128, 0},
        {12, 0, 48, 24, 100, 128, 2},
        {12, 1, 48, 24, 100, 128, 0},
    });
    const auto* const found = std::ranges::find_if(
        kKnown, [&](const Architecture& known) { return known.major == major && known.minor == minor; });
    return found == kKnown.end() ? nullptr : found;
}

} // namespace wg
