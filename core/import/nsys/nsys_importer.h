#pragma once

#include "core/import/common/file_format.h"
#include "core/storage/session_writer.h"

namespace wg {

/// Adds the processes in `database`, an SQLite export of Nsight Systems, which is the job's input or was made from it.
/// Its tables of metadata hold the profiled program's environment, which is never read.
void importNsys(const std::filesystem::path& database, const ImportJob& job);

} // namespace wg
