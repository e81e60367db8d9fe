#pragma once

#include "core/import/nvprof/nvprof_import.h"

namespace wg {

/// Adds what the OpenACC and OpenMP runtimes did, as library calls.
void readNvprofDirectives(NvprofImport& job);

} // namespace wg
