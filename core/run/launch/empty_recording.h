#pragma once

#include "core/import/spool/spool_importer.h"

namespace wg {

/// Why a recording holds no GPU work. Empty if a collector has already said why, or if none was asked for.
std::optional<Diagnostic> explainMissingGpuWork(const RunSettings& settings, const CollectorState& collectors,
                                                const std::string& driverProblem);

/// Why a recording holds no MPI call. Empty if it has some, if a collector has said why, or if none was asked for.
std::optional<Diagnostic> explainMissingMpi(const RunSettings& settings, const CollectorState& collectors);

/// What stops CUDA from starting in the program's environment; empty if nothing does, or if the probe cannot tell.
std::string probeDriver(const RunSettings& settings, const std::filesystem::path& scratchFolder);

} // namespace wg
