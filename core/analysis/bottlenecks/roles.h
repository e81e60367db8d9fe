#pragma once

#include "core/model/entities.h"

namespace wg::bottlenecks {

/// What something does, as far as time is concerned.
enum class Role : std::uint8_t {
    /// Ranges, operators, and what lies outside all of them.
    HostCode,
    OtherCall,
    Launch,
    AsyncCopyCall,
    BlockingCopyCall,
    DeviceSync,
    StreamSync,
    EventSync,
    Query,
    EventRecord,
    StreamWait,
    Allocate,
    /// It waits for the device first.
    Free,
    /// From a stream's pool.
    PooledMemory,
    StartUp,
    Profiler,
    Compute,
    Communication,
    Copy,
};

constexpr bool isSync(Role role) {
    return role == Role::DeviceSync || role == Role::StreamSync || role == Role::EventSync;
}
constexpr bool isCopyCall(Role role) {
    return role == Role::AsyncCopyCall || role == Role::BlockingCopyCall;
}
constexpr bool startsWork(Role role) {
    return role == Role::Launch || isCopyCall(role);
}
constexpr bool mayWait(Role role) {
    return isSync(role) || isCopyCall(role) || role == Role::Query || role == Role::Free;
}

/// Calls go by the words in their names, so that those of the runtime, the driver and HIP are all known.
Role roleOf(const Name& name);

} // namespace wg::bottlenecks
