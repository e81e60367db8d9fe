#pragma once

#include "core/import/chrome/json_scanner.h"
#include "core/model/entities.h"

#include <map>

// How PyTorch's profiler, Kineto, has spelt things since 2021.
namespace wg {

/// The names of the metadata events in Warpglass's own exports.
inline constexpr std::string_view kSessionMetadata = "warpglass_session";
inline constexpr std::string_view kDiagnosticMetadata = "warpglass_diagnostic";
inline constexpr std::string_view kStackMetadata = "warpglass_stack";
/// What those exports put beside an event's "args", where other viewers ignore it. A counter's "args" are its series,
/// so its arguments go there too.
inline constexpr std::string_view kStackMember = "of_stack";
inline constexpr std::string_view kStateMember = "of_state";
inline constexpr std::string_view kPeriodMember = "of_period_ns";
/// Of a sample of a whole wait.
inline constexpr std::string_view kLengthMember = "of_length_ns";
inline constexpr std::string_view kUnitMember = "of_unit";
inline constexpr std::string_view kThreadMember = "of_thread";
inline constexpr std::string_view kCorrelationMember = "of_correlation";
inline constexpr std::string_view kCounterArgumentsMember = "of_args";

/// For a raw "cat". Any that is not Kineto's gives a range; those that only repeat other events give nothing.
std::optional<EventKind> kindOfCategory(std::string_view rawCategory);
/// Whether an argument of such an event is read into one of the event's own fields, and so not stored again.
bool isFieldArgument(EventKind kind, std::string_view key);
/// Whether flows of this category only repeat what correlations say.
bool isLaunchFlow(std::string_view category, std::string_view name);
/// Whether an instant only marks the profiler's own start or end.
bool isKinetoBookkeeping(std::string_view name);

/// "python", from "thread 12 (python)". Any other name stays as it is.
std::string_view kinetoThreadName(std::string_view name, std::int64_t thread);

/// Empty if it has none. It lasts until `values` gives another text.
inline std::string_view nameIn(const JsonObject& event, JsonValues& values) {
    const std::string_view raw = rawOf(event.members, "name");
    return raw == "null" ? "" : values.text(raw);
}
/// 0 if it has none.
std::uint32_t kinetoCorrelation(const JsonObject& event, JsonValues& values);

Device kinetoDevice(const JsonObject& properties, JsonValues& values);
std::map<std::string_view, std::int64_t> kinetoProperties(const Device& device);
/// Kineto gives one sum for shared memory, which is kept as static.
Launch kinetoLaunch(const JsonObject& kernel, JsonValues& values);
/// From a name such as "Memcpy HtoD (Pageable -> Device)" or "Memset (Device)".
Transfer kinetoTransfer(std::string_view name);
/// The reverse, from "Memcpy HtoD" or "Memset".
std::string kinetoName(const std::string& name, const Transfer& transfer);
/// CUPTI's number for a name such as "Stream Sync".
std::int64_t kinetoSyncType(std::string_view name);

} // namespace wg
