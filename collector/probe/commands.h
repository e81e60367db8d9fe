#pragma once

#include <span>
#include <string>

// Each prints lines of tab-separated fields, and throws `CuptiFailure`.
namespace wg::collector {

class ProfilerApi;

/// "chip NAME" for each GPU in this machine.
void printChips(const ProfilerApi& api);
/// "counter NAME UNIT MEANING" for those of `counters` that the chip has, and then "passes N" for them together.
void printCounters(const ProfilerApi& api, const std::string& chip, std::span<const std::string> counters);
/// "name NAME" for every counter of the chip.
void printNames(const ProfilerApi& api, const std::string& chip);
/// "line OFFSET FUNCTION LINE FILE" for each "OFFSET FUNCTION" in the file `places` that has line information.
void printLines(const ProfilerApi& api, const std::string& cubin, const std::string& places);

} // namespace wg::collector
