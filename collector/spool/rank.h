#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wg::spool {

/// The launcher's own rank variables, as " RANK=0 SLURM_PROCID=0 ".
inline constexpr const char* kInheritedRanksVariable = "WARPGLASS_INHERITED_RANKS";

/// Which of those the session's name was made from, and so labels it.
inline constexpr const char* kNamingRankVariable = "WARPGLASS_NAMING_RANK";

/// Those of launchers that run inside others come first: torchrun, Open MPI, PMIx, MPICH, MVAPICH, PALS, Slurm.
inline constexpr auto kRankVariables = std::to_array<const char*>(
    {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "PALS_RANKID", "SLURM_PROCID"});

/// A process's rank in its job. `valueOf` gives one of its variables, empty if that is not set.
template <typename ValueOf>
std::optional<std::uint32_t> rankFrom(ValueOf valueOf) {
    // Slurm sets SLURM_PROCID=0 for a batch script too, which is no task of a step.
    const bool isBatchScript = !valueOf("SLURM_JOB_ID").empty() && valueOf("SLURM_STEP_ID").empty();
    const std::string inherited(valueOf(kInheritedRanksVariable));
    std::optional<std::uint32_t> inheritedRank;
    for (const char* name : kRankVariables) {
        const std::string value(valueOf(name));
        std::uint32_t rank = 0;
        const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), rank);
        if (error != std::errc() || *end != '\0' || (isBatchScript && std::string_view(name) == "SLURM_PROCID")) {
            continue;
        }
        // What was set within the recording is nearer to the process than what was set around it.
        if (inherited.find(std::string(" ") + name + '=' + value + ' ') == std::string::npos) {
            return rank;
        }
        inheritedRank = valueOf(kNamingRankVariable) == name ? rank : inheritedRank.value_or(rank);
    }
    return inheritedRank;
}

} // namespace wg::spool
