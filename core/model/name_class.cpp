#include "core/model/name_class.h"

#include "core/base/text.h"
#include "core/model/cuda_terms.h"
#include "core/model/untraced.h"

namespace wg {
namespace {

/// Calls go by the words in their names, so that those of the runtime, the driver and HIP are all known.
Role roleOfCall(std::string_view name) {
    const auto has = [name](auto... parts) { return ((name.find(parts) != std::string_view::npos) || ...); };
    if (has("Synchronize")) {
        if (has("Stream")) {
            return Role::StreamSync;
        }
        return has("Event") ? Role::EventSync : Role::DeviceSync;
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
        if (has("Async")) {
            return Role::PooledMemory;
        }
        return has("Free", "Unregister") ? Role::Free : Role::Allocate;
    }
    if (has("EventQuery", "StreamQuery")) {
        return Role::Query;
    }
    if (has("EventRecord")) {
        return Role::EventRecord;
    }
    if (has("StreamWaitEvent")) {
        return Role::StreamWait;
    }
    const bool isStartUp = has("cuInit", "CtxCreate", "CtxDestroy", "PrimaryCtx", "ModuleLoad", "ModuleUnload",
                               "LibraryLoad", "LibraryUnload", "cuLink", "DeviceReset");
    return isStartUp ? Role::StartUp : Role::OtherCall;
}

KernelCall kernelCallOf(std::string_view name) {
    if (name.find("StreamBeginCapture") != std::string_view::npos) {
        return KernelCall::BeginsCapture;
    }
    if (name.ends_with("StreamEndCapture")) {
        return KernelCall::EndsCapture;
    }
    const bool launches = name.find("LaunchKernel") != std::string_view::npos ||
                          name.ends_with("LaunchCooperativeKernel") || name.ends_with("GraphLaunch") ||
                          name == "cudaLaunch";
    return launches ? KernelCall::Launches : KernelCall::None;
}

BackwardPart backwardPartOf(EventKind kind, std::string_view name) {
    const std::string_view stem = withoutCounter(name);
    const bool isClassName = stem.find_first_of(" .:/#") == std::string_view::npos;
    if (name.starts_with("autograd::engine::") || (isClassName && stem.ends_with("Backward") && stem != "Backward")) {
        return BackwardPart::Node;
    }
    const auto mentions = [name](std::string_view word) { return containsIgnoringCase(name, word); };
    const bool isPass = kind == EventKind::Range && name.find("::") == std::string_view::npos &&
                        (mentions("backward") || mentions("bwd") || mentions("backprop"));
    return isPass ? BackwardPart::Pass : BackwardPart::None;
}

/// CUPTI reports the driver's own loading, and a full queue, as overhead too.
Role roleOfOverhead(std::string_view name) {
    if (name.ends_with("oading") || name == "Driver compiler") {
        return Role::StartUp;
    }
    return name.starts_with("Command ") ? Role::Launch : Role::Profiler;
}

/// From "Memcpy HtoD" or "Migration DtoH".
MaybeInt directionInName(std::string_view name) {
    const auto* const found = std::ranges::find(kCopyDirections, name.substr(name.rfind(' ') + 1));
    return found == kCopyDirections.end() ? std::nullopt : MaybeInt(found - kCopyDirections.begin());
}

} // namespace

std::string_view withoutCounter(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::string_view bare = stem.substr(0, stem.find_last_not_of(" #_-:=.") + 1);
    return stem.size() < name.size() && !bare.empty() ? bare : name;
}

NameClass classify(EventKind kind, std::string_view fullName) {
    NameClass found{.origin = originOf(kind, fullName),
                    .workClass = workClassOf(kind, fullName),
                    .torchUse = torchUseOf(kind, fullName),
                    .stemBytes = withoutCounter(fullName).size()};
    found.communication = communicationOf(kind, fullName, found.origin);
    // OpenACC's calls end in their place in the source.
    if (kind == EventKind::LibraryCall && found.origin == Origin::Directives) {
        found.stemBytes = std::min(fullName.find('@'), fullName.size());
    }
    switch (kind) {
    case EventKind::RuntimeCall:
    case EventKind::DriverCall:
        found.role = roleOfCall(fullName);
        found.kernelCall = kernelCallOf(fullName);
        found.waitsForGpu = fullName.ends_with("Synchronize") || fullName == "cudaMemcpy" || fullName == "cuMemcpyDtoH";
        found.isPrefetchCall = fullName.find("MemPrefetch") != std::string_view::npos;
        found.isGraphCall = fullName.find("Graph") != std::string_view::npos;
        break;
    case EventKind::Kernel:
        found.role = found.origin == Origin::Nccl ? Role::Communication : Role::Compute;
        found.kernelUse = useOfKernel(fullName);
        break;
    case EventKind::Mark: found.isGraphNodeMark = fullName == kGraphNodeMark; break;
    case EventKind::Graph: found.role = Role::Compute; break;
    case EventKind::Memcpy:
        found.role = Role::Copy;
        found.direction = directionInName(fullName);
        break;
    case EventKind::Memset: found.role = Role::Copy; break;
    case EventKind::Migration: found.direction = directionInName(fullName); break;
    case EventKind::Overhead:
        found.role = roleOfOverhead(fullName);
        found.isUntraced = fullName == kPausedName || fullName == kUntracedName;
        break;
    case EventKind::Range:
    case EventKind::Operator:
        found.isOperatorRange = kind == EventKind::Range && fullName.starts_with("aten::");
        found.backward = backwardPartOf(kind, fullName);
        found.isOptimizerStep = fullName.starts_with("Optimizer.step");
        found.isProfilerStep = fullName.starts_with("ProfilerStep");
        [[fallthrough]];
    case EventKind::PythonFrame:
    case EventKind::LibraryCall: found.activity = activityOf(kind, fullName); break;
    default: break;
    }
    return found;
}

} // namespace wg
