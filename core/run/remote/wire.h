#pragma once

#include "core/run/doctor/checks.h"
#include "core/run/launch/target.h"

// The structures that messages carry. Decoding throws `Error`.
namespace wg::remote {

struct RunningJob {
    /// What `--fetch` takes.
    std::string id;
    TargetStart start;
};

std::string encode(const RunSettings& run);
std::string encode(const RunningJob& job);
std::string encode(const TargetEnd& end);
std::string encode(const std::vector<Check>& checks);

/// Its host is left out, since it is to run where it arrives.
RunSettings decodeRun(std::string_view bytes);
RunningJob decodeJob(std::string_view bytes);
TargetEnd decodeEnd(std::string_view bytes);
std::vector<Check> decodeChecks(std::string_view bytes);

} // namespace wg::remote
