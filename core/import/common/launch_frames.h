#pragma once

#include "core/model/source_frame.h"
#include "core/storage/tables/catalog.h"

#include <set>

namespace wg {

using KernelNames = std::set<std::string, std::less<>>;

/// Whether it is of CUDA, of a profiler, or of the stubs that nvcc puts around a launch, and so not the user's code.
bool isLaunchMachinery(const SourceFrame& frame);

/// The bare names of a session's kernels, which their host stubs bear too.
KernelNames kernelNamesOf(const Catalog& catalog);

} // namespace wg
