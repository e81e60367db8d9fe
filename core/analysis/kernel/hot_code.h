#pragma once

#include "core/model/measurement.h"

namespace wg {

struct SampleTally {
    std::int64_t samples = 0;
    std::map<std::string, std::int64_t> byReason;

    void add(const Instruction& instruction);
    /// The largest first.
    [[nodiscard]] std::vector<std::pair<std::string, std::int64_t>> reasons() const;
};

struct HotLine : SampleTally {
    std::string file;
    std::int64_t line = 0;
    /// Trimmed; empty if the source is not at hand.
    std::string text;
};

/// A kernel's PC samples, summed by source line.
struct HotCode {
    SampledCode code;
    SampleTally all;
    /// In the order of `code.instructions`.
    std::vector<SampleTally> byInstruction;
    /// The hottest first. Empty without line information.
    std::vector<HotLine> lines;
};

HotCode hotCodeOf(SampledCode code);

} // namespace wg
