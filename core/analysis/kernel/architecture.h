#pragma once

#include "core/model/measurement.h"

namespace wg {

inline constexpr std::int64_t kWarpThreads = 32;
inline constexpr std::int64_t kMaxBlockThreads = 1024;
inline constexpr std::int64_t kMaxThreadRegisters = 255;

/// The limits of one SM, by compute capability.
struct Architecture {
    std::int64_t major = 0, minor = 0;
    std::int64_t maxWarps = 0, maxBlocks = 0;
    std::int64_t sharedKib = 0;
    /// Multiply-adds in a cycle. For FP64, 0 where it depends on the product.
    std::int64_t fp32Lanes = 0, fp64Lanes = 0;
    std::int64_t registers = 65536, blockRegisters = 65536;

    /// What the driver keeps in each block.
    [[nodiscard]] std::int64_t reservedSharedBytes() const { return major >= 8 ? 1024 : 0; }
    /// From Volta on, a kernel can opt in to all of it.
    [[nodiscard]] std::int64_t maxBlockSharedBytes() const {
        return major >= 7 ? sharedKib * 1024 - reservedSharedBytes() : 49152;
    }
};

/// Null for one that is unknown.
const Architecture* findArchitecture(MaybeInt major, MaybeInt minor);

} // namespace wg
