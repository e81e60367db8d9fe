#include "collector/timers/thread_room.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <csignal>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_set_report_path(const char* path);

namespace wg::timers {
namespace {

using spool::addressOf;
using spool::systemCall;

constexpr std::size_t kGuardBytes = 4096;

/// The program's own handlers may come to run on it, so it is as large as a usual stack, unless address space is short.
std::size_t signalStackBytes() {
    rlimit space{};
    systemCall(SYS_getrlimit, {RLIMIT_AS, addressOf(&space)});
    return space.rlim_cur == RLIM_INFINITY ? std::size_t{8} << 20U : std::size_t{256} << 10U;
}

stack_t currentSignalStack() {
    stack_t stack{};
    systemCall(SYS_sigaltstack, {0, addressOf(&stack)});
    return stack;
}

void* stackOf(ThreadRoom& room) {
    return reinterpret_cast<std::byte*>(&room) - room.stackBytes;
}

} // namespace

ThreadRoom* ThreadRoom::make() {
    const std::size_t stackBytes = signalStackBytes();
    const std::size_t bytes = kGuardBytes + stackBytes + sizeof(ThreadRoom);
    const long mapped =
        systemCall(SYS_mmap, {0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, ~0UL, 0});
    if (mapped < 0) {
        return nullptr;
    }
    const auto start = static_cast<std::uintptr_t>(mapped);
    systemCall(SYS_madvise, {start, bytes, MADV_NOHUGEPAGE});
    systemCall(SYS_mprotect, {start, kGuardBytes, PROT_NONE});
    auto* room = reinterpret_cast<ThreadRoom*>(start + kGuardBytes + stackBytes); // NOLINT(performance-no-int-to-ptr)
    room->stackBytes = stackBytes;
    return room;
}

void ThreadRoom::free() {
    systemCall(SYS_munmap, {addressOf(stackOf(*this)) - kGuardBytes, kGuardBytes + stackBytes + sizeof(ThreadRoom)});
}

void ThreadRoom::installSignalStack() {
    // A sanitizer brings its own, and would unmap ours.
    if ((currentSignalStack().ss_flags & SS_DISABLE) != 0 && __sanitizer_set_report_path == nullptr) {
        const stack_t stack{.ss_sp = stackOf(*this), .ss_size = stackBytes};
        systemCall(SYS_sigaltstack, {addressOf(&stack), 0});
    }
}

bool ThreadRoom::removeSignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    return currentSignalStack().ss_sp != stackOf(*this) || systemCall(SYS_sigaltstack, {addressOf(&none), 0}) == 0;
}

} // namespace wg::timers
