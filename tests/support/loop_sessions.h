#pragma once

#include "core/storage/session.h"

namespace wg::test {

/// A program that launches the same kernels in every turn, one after the other, and then waits for the host.
struct LoopProgram {
    struct Kernel {
        std::string name;
        std::int64_t durationNs = 0;
        int launches = 1;
        std::int64_t registers = 32;
        std::int64_t gridBlocks = 64;
    };

    std::vector<Kernel> kernels{{"gemm(float*)", 60'000}, {"relu(float*)", 20'000}};
    int turns = 10;
    std::int64_t hostNs = 20'000;
    /// The range around each turn; `{}` in it is the turn's number. Empty for none.
    std::string range = "step";
    /// Before the loop.
    std::int64_t setUpNs = 1000;
    /// Added to the first kernel of the first turn.
    std::int64_t coldStartNs = 0;
    /// Whether the host launches everything without waiting.
    bool runsAhead = false;
    std::string gpu = "Test GPU";
    SessionInfo info;
};

void writeLoopSession(const std::filesystem::path& path, const LoopProgram& program);

} // namespace wg::test
