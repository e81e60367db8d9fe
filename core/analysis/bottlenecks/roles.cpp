#include "core/analysis/bottlenecks/roles.h"

#include "core/model/kernel_names.h"

namespace wg::bottlenecks {
namespace {

Role roleOfCall(std::string_view name) {
    const auto has = [name](auto... parts) { return ((name.find(parts) != std::string_view::npos) || ...); };
    if (has("Synchronize")) {
        return has("Stream") ? Role::StreamSync : has("Event") ? Role::EventSync : Role::DeviceSync;
    }
    if (has("Get", "Params", "AddMem", "Configur")) {
        return has("GetProcAddress", "cuDeviceGet", "DeviceProperties", "DeviceCount", "GetFunction") ? Role::StartUp
                                                                                                      : Role::OtherCall;
    }
    if (has("Launch", "Memset")) {
        return Role::Launch;
    }
    if (has("Memcpy")) {
        return has("Async") ? Role::AsyncCopyCall : Role::BlockingCopyCall;
    }
    if (has("alloc", "Alloc", "Free", "HostRegister", "HostUnregister")) {
        return has("Async") ? Role::PooledMemory : has("Free", "Unregister") ? Role::Free : Role::Allocate;
    }
    return has("EventQuery", "StreamQuery") ? Role::Query
           : has("EventRecord")             ? Role::EventRecord
           : has("StreamWaitEvent")         ? Role::StreamWait
           : has("cuInit", "CtxCreate", "CtxDestroy", "PrimaryCtx", "ModuleLoad", "ModuleUnload", "LibraryLoad",
                 "LibraryUnload", "cuLink", "DeviceReset")
               ? Role::StartUp
               : Role::OtherCall;
}

} // namespace

Role roleOf(const Name& name) {
    switch (name.kind) {
    case EventKind::RuntimeCall:
    case EventKind::DriverCall: return roleOfCall(name.full);
    case EventKind::Kernel: return isCommunicationKernel(name.full) ? Role::Communication : Role::Compute;
    case EventKind::Graph: return Role::Compute;
    case EventKind::Memcpy:
    case EventKind::Memset: return Role::Copy;
    case EventKind::Overhead:
        // CUPTI reports the driver's own loading, and a full queue, as overhead too.
        return name.full.ends_with("oading") || name.full == "Driver compiler" ? Role::StartUp
               : name.full.starts_with("Command ")                             ? Role::Launch
                                                                               : Role::Profiler;
    default: return Role::HostCode;
    }
}

} // namespace wg::bottlenecks
