#pragma once

#include "core/model/event.h"

// A sample stands for its own span and one period more. Most are instants, but a wait is one sample for as long as it
// lasts. Its value holds the thread's state in the lowest byte, and above that the period, where that is known.
namespace wg {

/// What a sampled thread was doing. These numbers are stored in sessions.
enum class ThreadState : std::uint8_t { Unknown = 0, Running = 1, Waiting = 2 };
inline constexpr auto kThreadStates = std::to_array<std::string_view>({"", "running", "waiting"});
inline constexpr std::int64_t kSampleValuesPerPeriodNs = 256;

/// The name of a sample with no frames.
inline constexpr const char* kNoStack = "[no stack]";

constexpr std::int64_t sampleValueOf(ThreadState state, std::uint32_t periodNs) {
    return static_cast<std::int64_t>(state) + periodNs * kSampleValuesPerPeriodNs;
}

inline ThreadState threadStateOf(const Event& event) {
    const std::int64_t state =
        event.kind == EventKind::CpuSample ? event.value.value_or(0) % kSampleValuesPerPeriodNs : 0;
    return state > 0 && state < std::ssize(kThreadStates) ? static_cast<ThreadState>(state) : ThreadState::Unknown;
}

/// 0 if it is unknown.
inline std::uint32_t samplePeriodNsOf(const Event& event) {
    const std::int64_t value = event.kind == EventKind::CpuSample ? event.value.value_or(0) : 0;
    return static_cast<std::uint32_t>(std::max<std::int64_t>(value, 0) / kSampleValuesPerPeriodNs);
}

} // namespace wg
