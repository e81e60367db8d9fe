#pragma once

#include <filesystem>
#include <string>

namespace wg::sample {

/// How threads can be sampled on a machine.
struct Method {
    enum class Kind : std::uint8_t {
        /// Waiting threads are read from outside, and running ones leave snapshots.
        WithTimers,
        /// Running threads have their Python frames, but only their outer native ones.
        FromOutside,
        None
    };

    Kind kind = Kind::WithTimers;
    /// Why it cannot do better, to follow "because".
    std::string reason;

    /// What is missing then, and why. Empty if nothing is.
    [[nodiscard]] std::string shortfall() const;
};

/// `root` is where /proc and /sys are.
Method methodHere(const std::filesystem::path& root = "/");

} // namespace wg::sample
