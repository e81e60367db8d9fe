#pragma once

#include "core/model/communication.h"
#include "core/model/operator_class.h"

namespace wg {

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

/// What a call has to do with whether a kernel should follow it. Launches during a capture only go into a graph.
enum class KernelCall : std::uint8_t { None, Launches, BeginsCapture, EndsCapture };

enum class BackwardPart : std::uint8_t {
    None,
    /// One function of autograd's graph.
    Node,
    /// A range that its user named for the backward pass.
    Pass,
};

/// What a name means. It is worked out once, as the name enters a catalog, so that nothing else reads names for
/// meaning.
struct NameClass {
    Role role = Role::HostCode;
    /// Of a copy or a migration, as CUPTI numbers it.
    MaybeInt direction;
    KernelCall kernelCall = KernelCall::None;
    BackwardPart backward = BackwardPart::None;
    Origin origin = Origin::Program;
    HostActivity activity = HostActivity::Work;
    KernelUse kernelUse = KernelUse::Other;
    WorkClass workClass = WorkClass::Other;
    TorchUse torchUse = TorchUse::None;
    Communication communication;
    bool isGraphNodeMark = false;
    /// A call that returns only once earlier GPU work has ended.
    bool waitsForGpu = false;
    /// A call about CUDA graphs, which may start any number of kernels.
    bool isGraphCall = false;
    bool isPrefetchCall = false;
    /// A range that stands for one of PyTorch's operators.
    bool isOperatorRange = false;
    /// One step of PyTorch's profiler.
    bool isProfilerStep = false;
    bool isOptimizerStep = false;
    /// It marks a stretch in which GPU work was not recorded.
    bool isUntraced = false;
    /// How much of the name is left without a running number, or a place in the source, at its end.
    std::size_t stemBytes = 0;
};

NameClass classify(EventKind kind, std::string_view fullName);

/// Whether PyTorch gave a thread this name because it runs backward passes.
inline bool isAutogradThread(std::string_view name) {
    return name.starts_with("pt_autograd");
}

/// "step" from "step 12" or "step#12".
std::string_view withoutCounter(std::string_view name);

} // namespace wg
