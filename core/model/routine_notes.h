#pragma once

#include "core/model/entities.h"

namespace wg {

inline constexpr std::string_view kCuptiNote = "cupti";
inline constexpr std::string_view kNeverFreedNote = "never_freed";

/// Nearly every recording has these notes, and they put no result in doubt.
inline bool isRoutine(const Diagnostic& diagnostic) {
    return diagnostic.code == kCuptiNote || diagnostic.code == kNeverFreedNote;
}

} // namespace wg
