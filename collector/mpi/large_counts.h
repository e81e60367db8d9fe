#pragma once

#include <string>

namespace wg::collector::mpi {

/// The path of a loaded program or library that names one of MPI 4's large-count forms, such as `MPI_Send_c`, or empty.
/// Those calls pass us by.
std::string findUserOfLargeCounts();

} // namespace wg::collector::mpi
