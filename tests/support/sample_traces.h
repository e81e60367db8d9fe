#pragma once

#include <filesystem>
#include <string>

namespace wg::test {

/// Writes a file as `nsys export` does, and runs `sql` in it. Two processes each launch a kernel under the same
/// correlation id; the first also copies, migrates, faults, waits and launches a graph inside a range.
void writeNsysFile(const std::filesystem::path& path, const std::string& sql = {});

/// SQL for `writeNsysFile` that adds samples, library calls, backtraces, GPU metrics and NVTX payloads.
std::string nsysDetails();
/// SQL for `writeNvprofFile` that adds OpenACC, OpenMP and NVTX payloads.
std::string nvprofDetails();

/// A PyTorch trace of one step: an operator inside another, which launches a kernel and a copy. `moreEvents` follow,
/// and each must end in a comma.
std::string pyTorchTrace(const std::string& moreEvents = {}, const std::string& moreKeys = {});

/// One kernel event of a PyTorch trace, and its comma. The values go in as they are given.
std::string kernelEvent(const std::string& name, const std::string& ts = "1700000000000500",
                        const std::string& dur = "10", const std::string& moreArgs = {});

/// Nsight Compute's details page for the two launches of `writeNvprofFile`.
std::string ncuDetails();

} // namespace wg::test
