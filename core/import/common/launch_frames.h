#pragma once

#include "core/model/source_frame.h"
#include "core/storage/tables/catalog.h"

#include <set>

namespace wg {

using KernelNames = std::set<std::string, std::less<>>;

/// Whether it is of CUDA, of a profiler, or of the stubs that nvcc puts around a launch, and so not the user's code.
bool isLaunchMachinery(const SourceFrame& frame);

/// Leaves out what only carries the program's code: Python's interpreter where its own frames are known, our timers,
/// the parent's frames in a forked worker, and all but one of a library's nameless frames in a row.
void dropPlumbing(std::vector<SourceFrame>& frames);

/// Drops the `count` innermost frames, and after them the function that nvcc names after the kernel.
void dropUpToLauncher(std::vector<SourceFrame>& frames, std::ptrdiff_t count, const KernelNames& kernels);

/// The bare names of a session's kernels, which their host stubs bear too.
KernelNames kernelNamesOf(const Catalog& catalog);

} // namespace wg
