#pragma once

#include "core/base/progress.h"
#include "core/model/cuda_terms.h"
#include "core/model/entities.h"

namespace wg {

struct CuptiRefusal {
    /// 0 if the failure is not CUPTI's.
    std::int64_t result = 0;
    std::string text;
};

struct ProbeAnswer {
    /// Split at their tabs.
    std::vector<std::vector<std::string>> lines;
    std::optional<CuptiRefusal> refusal;

    /// The lines that begin with `tag` and have this many fields after it.
    [[nodiscard]] std::vector<std::vector<std::string>> tagged(std::string_view tag, std::size_t fields) const;
};

/// A field's number, or 0.
inline std::int64_t integerOf(const std::string& field) {
    return std::strtoll(field.c_str(), nullptr, 10);
}

/// Asks the CUPTI that a run would use, in a process of its own. See collector/probe/commands.h.
ProbeAnswer askProbe(const RunSettings& run, const std::vector<std::string>& words, const Progress& progress);

} // namespace wg
