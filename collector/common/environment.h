#pragma once

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace wg::collector {

/// One clock for CUPTI and NVTX alike, and one that is never stepped.
inline std::int64_t nowNs(clockid_t clock = CLOCK_MONOTONIC) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

/// Switches are on unless set to "0".
inline bool isSwitchedOn(const char* name) {
    return variable(name) != "0";
}

/// Extras are off unless set to "1".
inline bool isAskedFor(const char* name) {
    return variable(name) == "1";
}

} // namespace wg::collector
