#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace wg {

/// Code for one architecture.
struct CodeTarget {
    bool isPtx = false;
    /// 86 for 8.6.
    int capability = 0;
    /// 'a' for that architecture alone, 'f' for its family, or 0.
    char suffix = 0;

    [[nodiscard]] bool runsOn(int gpuCapability) const;
    /// "sm_90a" or "compute_80".
    [[nodiscard]] std::string name() const;
    auto operator<=>(const CodeTarget&) const = default; // NOLINT(modernize-use-nullptr)
};

/// The GPU code in one file, not in the libraries that it loads.
struct DeviceCode {
    std::set<CodeTarget> targets;
    /// Of any part of it.
    bool hasLineInfo = false;
    bool isDebug = false;
};

/// Empty for a file that is no ELF program, or has none.
DeviceCode deviceCodeOf(const std::filesystem::path& program);

} // namespace wg
