#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

std::vector<std::string> nsysLibraryCallTables();

/// Adds the calls of the OS, MPI, cuBLAS, cuDNN, OpenACC and OpenMP.
void readNsysLibraryCalls(NsysImport& job);

} // namespace wg
