#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// A GPU as Nsight Systems numbers it.
struct NsysGpu {
    Device device;
    /// The numbers by which CUDA knows it, which can differ from one process to the next.
    std::vector<ScopedId> cudaDevices;
};

/// Describes the devices of the processes so far, and gives the GPUs by their `id`.
std::map<std::int64_t, NsysGpu> readNsysGpus(NsysImport& job);

} // namespace wg
