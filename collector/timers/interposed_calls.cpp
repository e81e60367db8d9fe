// The library is preloaded into the program, and stands in front of these functions. It starts no thread, opens no
// file, and needs no particular version of any library, as every process of the job must be able to load it.
#include "collector/timers/thread_timers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdarg>

namespace wg::timers {
namespace {

struct Originals {
    decltype(&pthread_create) createThread = nullptr;
    decltype(&prctl) controlProcess = nullptr;
    decltype(&setitimer) setIntervalTimer = nullptr;
    decltype(&sigaltstack) setSignalStack = nullptr;
};
constinit Originals found;
constinit bool hasReadEnvironment = false;
constinit std::atomic<bool> hasStartedThread = false;

template <typename Function>
void findOriginal(Function*& original, const char* name) {
    original = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Another library's constructor may call before ours has run. Either way there is only one thread yet.
const Originals& originals() {
    if (found.createThread == nullptr) {
        findOriginal(found.createThread, "pthread_create");
        findOriginal(found.controlProcess, "prctl");
        findOriginal(found.setIntervalTimer, "setitimer");
        findOriginal(found.setSignalStack, "sigaltstack");
    }
    // A sanitizer calls before the C library has its environment.
    if (!hasReadEnvironment && environ != nullptr) {
        hasReadEnvironment = true;
        startTimers();
    }
    return found;
}

[[gnu::constructor]] void onLoad() {
    originals();
}

void* runThread(void* ownRoom) {
    auto& room = *static_cast<ThreadRoom*>(ownRoom);
    enterThread(room);
    return room.start(room.argument);
}

/// Its signal comes with the same tick as ours, and while ours is handled it would go to another thread.
bool hasOwnCpuTimer() {
    std::array<itimerval, 2> timers{};
    spool::systemCall(SYS_getitimer, {ITIMER_PROF, spool::addressOf(&timers.front())});
    spool::systemCall(SYS_getitimer, {ITIMER_VIRTUAL, spool::addressOf(&timers.back())});
    return timerisset(&timers.front().it_value) || timerisset(&timers.back().it_value);
}

} // namespace
} // namespace wg::timers

using namespace wg::timers;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) noexcept {
    const auto create = originals().createThread;
    if (areTimersOn() && hasOwnCpuTimer()) {
        stopAllTimers();
    }
    ThreadRoom* room = areTimersOn() ? ThreadRoom::make() : nullptr;
    if (room == nullptr) {
        return create(thread, attributes, start, argument);
    }
    room->start = start;
    room->argument = argument;
    const int error = create(thread, attributes, runThread, room);
    if (error != 0) {
        room->free();
    }
    claimSignal();
    hasStartedThread = true;
    return error;
}

extern "C" int setitimer(int which, const itimerval* value, itimerval* old) noexcept {
    const int result = originals().setIntervalTimer(which, value, old);
    if (hasStartedThread && areTimersOn() && hasOwnCpuTimer()) {
        stopAllTimers();
    }
    return result;
}

/// A stack that is too small for a signal does no harm only while none comes.
extern "C" int sigaltstack(const stack_t* stack, stack_t* old) noexcept {
    constexpr std::size_t kLeastBytes = 8192;
    const auto set = originals().setSignalStack;
    if (stack != nullptr && (stack->ss_flags & SS_DISABLE) == 0 && stack->ss_size < kLeastBytes) {
        stopOwnTimer();
    }
    return set(stack, old);
}

/// A program that shuts itself in a sandbox begins here, and may be killed for a call that our handler makes.
extern "C" int prctl(int option, ...) noexcept {
    std::array<unsigned long, 4> arguments{};
    va_list list;
    va_start(list, option);
    for (unsigned long& argument : arguments) {
        argument = va_arg(list, unsigned long);
    }
    va_end(list);
    const auto control = originals().controlProcess;
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
        stopAllTimers();
    }
    return control(option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/// AddressSanitizer would otherwise refuse to start behind a preloaded library.
extern "C" const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}

#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
