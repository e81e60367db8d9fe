#pragma once

#include "collector/inject/spool_writer.h"
#include "collector/spool/mpi_records.h"

#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>

namespace wg::collector::mpi {

/// Writes the MPI records of all threads, in one order.
class CallLog {
public:
    /// Made anew in a forked child.
    static CallLog& ofProcess();
    /// Once, before any other use.
    static void prepareForForks();

    /// The calling thread's id. The first call also writes its name.
    std::uint32_t thread();
    void write(const spool::MpiStatus& status, std::string_view path = {});
    /// `call` is null if it is not kept.
    void write(const spool::MpiCall* call, std::string_view name, std::span<const spool::MpiCompletion> completions);

private:
    std::mutex m_mutex;
    SpoolWriter m_writer{SpoolFile::ofProcess()};
};

} // namespace wg::collector::mpi
