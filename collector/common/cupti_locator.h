#pragma once

#include <string>

namespace wg::collector {

struct LoadedCupti {
    /// From dlopen; null if none was found.
    void* handle = nullptr;
    /// Where it was found, or else why it was not.
    std::string detail;
};

/// Takes a CUPTI that the program has already loaded, since a second copy would fight it; then the configured one; then
/// the first in the usual places that the driver is new enough for. It never changes the library search path.
LoadedCupti locateCupti();

} // namespace wg::collector
