#include "core/timeline/name_colours.h"

#include "core/model/cuda_terms.h"

#include <array>
#include <string_view>

namespace wg {
namespace {

constexpr auto kKernelColours =
    std::to_array<Argb>({0xFF56B4E9, 0xFF2B6CB8, 0xFF1FA187, 0xFF7B6FD6, 0xFF8FD3A4, 0xFF17707F, 0xFFB3B7F2, 0xFF74B348,
                         0xFF8FDCE8, 0xFF5547A8, 0xFF3D8352});
constexpr auto kRangeColours =
    std::to_array<Argb>({0xFFB5C98A, 0xFFC5AEDC, 0xFFD9C98C, 0xFF9DBFB4, 0xFFDDB2B8, 0xFFA9B8D6, 0xFFC9B79E});
constexpr Argb kToDevice = 0xFFE9A830;
constexpr Argb kToHost = 0xFFC9560A;
constexpr Argb kOtherCopy = 0xFFE8D66B;
constexpr Argb kMemset = 0xFFC4A484;
constexpr Argb kWaiting = 0xFFD896B8;
constexpr Argb kLaunching = 0xFF8FB4DC;
constexpr Argb kCopying = 0xFFEBC583;
constexpr Argb kAllocating = 0xFFB3A3DE;
constexpr Argb kOtherCall = 0xFFAAB2BD;
constexpr Argb kOverhead = 0xFFB94A48;

/// FNV-1a: unlike `std::hash`, it is the same in every build.
template <std::size_t Size>
Argb pick(const std::array<Argb, Size>& colours, std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char c : text) {
        hash = (hash ^ static_cast<std::uint8_t>(c)) * 16777619U;
    }
    return colours[hash % Size];
}

Argb colourOfCall(Role role) {
    if (isSync(role) || role == Role::StreamWait) {
        return kWaiting;
    }
    if (startsWork(role)) {
        return role == Role::Launch ? kLaunching : kCopying;
    }
    return role == Role::Allocate || role == Role::Free || role == Role::PooledMemory ? kAllocating : kOtherCall;
}

Argb colourOfTransfer(MaybeInt direction) {
    if (direction == kHostToDevice) {
        return kToDevice;
    }
    return direction == kDeviceToHost ? kToHost : kOtherCopy;
}

} // namespace

Argb colourOf(const Name& name) {
    switch (name.kind) {
    case EventKind::Kernel:
    case EventKind::Graph:
    case EventKind::Counter: return pick(kKernelColours, name.full);
    case EventKind::Memcpy:
    case EventKind::Migration: return colourOfTransfer(name.meaning.direction);
    case EventKind::Memset: return kMemset;
    case EventKind::RuntimeCall:
    case EventKind::DriverCall: return colourOfCall(name.meaning.role);
    case EventKind::Sync: return kWaiting;
    case EventKind::PageFault:
    case EventKind::Overhead: return kOverhead;
    default: return pick(kRangeColours, name.full);
    }
}

} // namespace wg
