// Preloaded into the program, to give each thread a timer. It starts no thread, opens no file, and needs no particular
// version of any library, as every process of the job must be able to load it.
#include "collector/timers/snapshot_signal.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <atomic>
#include <csignal>
#include <cstdarg>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::visibility("default")]] constinit wg::spool::TimedThreads warpglassTimedThreads{};

/// Only glibc has this one.
[[gnu::weak, gnu::visibility("default")]] int __register_atfork(void (*before)(), void (*inParent)(), void (*inChild)(),
                                                                void* library);
[[gnu::weak, gnu::visibility("default")]] void __sanitizer_set_report_path(const char* path);
}
// NOLINTEND(readability-identifier-naming)

namespace wg::timers {
namespace {

using spool::addressOf;
using spool::systemCall;
using StartRoutine = void* (*)(void*);

/// The calling thread's time in user mode. It moves only when a tick finds the thread there, so the signal never meets
/// a system call. One that also counts time in the kernel would now and then change how an interrupted call ends.
constexpr clockid_t kOwnUserTime = -3;

/// All that one thread needs. Pages that it never touches cost nothing.
struct ThreadRoom {
    Desk desk;
    StartRoutine start;
    void* argument;
    spool::TimedThread* slot;
    /// So that a thread or coroutine with little stack left does not need more. The program's handlers may use it too.
    alignas(64) std::array<std::byte, std::size_t{512} << 10U> signalStack;
};

struct State {
    bool isPrepared = false;
    std::atomic<bool> isTiming = false;
    int pid = 0;
    std::int64_t intervalNs = 0;
    pthread_key_t roomKey = 0;
    decltype(&pthread_create) createThread = nullptr;
    decltype(&prctl) controlProcess = nullptr;
};
constinit State state;

int ownId(long call) {
    return static_cast<int>(systemCall(call, {}));
}

ThreadRoom* makeRoom() {
    const long address = systemCall(SYS_mmap, {0, sizeof(ThreadRoom), PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, ~0UL, 0});
    return address < 0 ? nullptr : reinterpret_cast<ThreadRoom*>(address); // NOLINT(performance-no-int-to-ptr)
}

void freeRoom(ThreadRoom* room) {
    systemCall(SYS_munmap, {addressOf(room), sizeof(ThreadRoom)});
}

stack_t currentSignalStack() {
    stack_t stack{};
    systemCall(SYS_sigaltstack, {0, addressOf(&stack)});
    return stack;
}

spool::TimedThread* takeSlot(int thread) {
    for (spool::TimedThread& slot : warpglassTimedThreads) {
        if (int none = 0; slot.thread == 0 && std::atomic_ref(slot.thread).compare_exchange_strong(none, thread)) {
            return &slot;
        }
    }
    return nullptr;
}

void stopTimer(spool::TimedThread& slot) {
    if (std::atomic_ref(slot.snapshot).exchange(0) != 0) {
        systemCall(SYS_timer_delete, {static_cast<std::uintptr_t>(slot.timer)});
    }
}

void startTimer(ThreadRoom& room) {
    room.desk.thread = ownId(SYS_gettid);
    room.slot = takeSlot(room.desk.thread);
    sigevent event{};
    event.sigev_value.sival_ptr = &room.desk;
    event.sigev_signo = kSignal;
    event.sigev_notify = SIGEV_THREAD_ID;
    event._sigev_un._tid = room.desk.thread;
    if (room.slot == nullptr || systemCall(SYS_timer_create, {static_cast<std::uintptr_t>(kOwnUserTime),
                                                              addressOf(&event), addressOf(&room.slot->timer)}) != 0) {
        return;
    }
    std::atomic_ref(room.slot->snapshot).store(addressOf(&room.desk.snapshot));
    // The first comes with the first tick, or a short-lived thread would have none.
    const itimerspec times{.it_interval = {0, state.intervalNs}, .it_value = {0, 1}};
    systemCall(SYS_timer_settime, {static_cast<std::uintptr_t>(room.slot->timer), 0, addressOf(&times)});
}

void enterThread(ThreadRoom& room) {
    // A sanitizer brings its own signal stack, and would unmap ours.
    if ((currentSignalStack().ss_flags & SS_DISABLE) != 0 && __sanitizer_set_report_path == nullptr) {
        const stack_t stack{.ss_sp = room.signalStack.data(), .ss_size = room.signalStack.size()};
        systemCall(SYS_sigaltstack, {addressOf(&stack), 0});
    }
    if (pthread_setspecific(state.roomKey, &room) == 0 && state.isTiming) {
        startTimer(room);
    }
}

void leaveThread(void* ownRoom) {
    auto* room = static_cast<ThreadRoom*>(ownRoom);
    if (room->slot != nullptr) {
        stopTimer(*room->slot);
        std::atomic_ref(room->slot->thread).store(0);
    }
    const stack_t none{.ss_flags = SS_DISABLE};
    if (currentSignalStack().ss_sp != room->signalStack.data() ||
        systemCall(SYS_sigaltstack, {addressOf(&none), 0}) == 0) {
        freeRoom(room);
    }
}

void enterFirstThread() {
    state.pid = ownId(SYS_getpid);
    auto* room = static_cast<ThreadRoom*>(pthread_getspecific(state.roomKey));
    if (room = room != nullptr ? room : makeRoom(); room != nullptr) {
        room->slot = nullptr;
        enterThread(*room);
    }
}

/// A child has none of its parent's timers.
void enterForkedChild() {
    for (spool::TimedThread& slot : warpglassTimedThreads) {
        if (slot.thread != 0) {
            slot = {};
        }
    }
    if (state.isTiming) {
        enterFirstThread();
    }
}

/// Another library's constructor may start a thread before ours has run. Either way there is only one thread yet.
[[gnu::constructor]] void prepare() {
    if (state.isPrepared) {
        return;
    }
    state.isPrepared = true;
    state.createThread = reinterpret_cast<decltype(state.createThread)>(dlsym(RTLD_NEXT, "pthread_create"));
    state.controlProcess = reinterpret_cast<decltype(state.controlProcess)>(dlsym(RTLD_NEXT, "prctl"));
    std::int64_t periodNs = 0;
    for (const char* digit = std::getenv(spool::kSamplePeriodVariable); digit != nullptr && *digit != '\0'; ++digit) {
        periodNs = periodNs * 10 + (*digit - '0');
    }
    if (periodNs <= 0 || __register_atfork == nullptr || !claimSignal() ||
        pthread_key_create(&state.roomKey, leaveThread) != 0) {
        return;
    }
    state.intervalNs = spool::timerIntervalNs(periodNs);
    prepareSnapshots(periodNs, ownId(SYS_gettid));
    __register_atfork(nullptr, nullptr, enterForkedChild, nullptr);
    state.isTiming = true;
    enterFirstThread();
}

void* runThread(void* ownRoom) {
    auto& room = *static_cast<ThreadRoom*>(ownRoom);
    enterThread(room);
    return room.start(room.argument);
}

void stopAllTimers() {
    // A child of vfork shares this memory, but not the timers.
    if (state.isTiming && ownId(SYS_getpid) == state.pid) {
        state.isTiming = false;
        for (spool::TimedThread& slot : warpglassTimedThreads) {
            stopTimer(slot);
        }
    }
}

} // namespace
} // namespace wg::timers

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                             void* (*start)(void*), void* argument) noexcept {
    using namespace wg::timers;
    prepare();
    ThreadRoom* room = state.isTiming ? makeRoom() : nullptr;
    if (room == nullptr) {
        return state.createThread(thread, attributes, start, argument);
    }
    room->start = start;
    room->argument = argument;
    const int error = state.createThread(thread, attributes, runThread, room);
    if (error != 0) {
        freeRoom(room);
    }
    claimSignal();
    return error;
}

/// A program that shuts itself in a sandbox begins here, and may be killed for a call that our handler makes.
extern "C" [[gnu::visibility("default")]] int prctl(int option, ...) noexcept {
    using namespace wg::timers;
    std::array<unsigned long, 4> arguments{};
    va_list list;
    va_start(list, option);
    for (unsigned long& argument : arguments) {
        argument = va_arg(list, unsigned long);
    }
    va_end(list);
    prepare();
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
        stopAllTimers();
    }
    return state.controlProcess(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/// AddressSanitizer would otherwise refuse to start behind a preloaded library.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
