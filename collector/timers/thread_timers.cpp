#include "collector/timers/thread_timers.h"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::visibility("default")]] constinit wg::spool::TimedThreads warpglassTimedThreads{};

/// Only glibc has this one.
[[gnu::weak, gnu::visibility("default")]] int __register_atfork(void (*before)(), void (*inParent)(), void (*inChild)(),
                                                                void* library);
}
// NOLINTEND(readability-identifier-naming)

namespace wg::timers {
namespace {

using spool::addressOf;
using spool::systemCall;

constinit std::atomic<bool> isTiming = false;
constinit int ownPid = 0;
constinit std::int64_t periodNs = 0;
constinit pthread_key_t roomKey = 0;

spool::TimedThread* takeSlot(int thread) {
    for (spool::TimedThread& slot : warpglassTimedThreads.slots) {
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
    room.desk.pace = TimerPace(periodNs);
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
    const itimerspec times{.it_interval = {0, room.desk.pace.intervalNs()}, .it_value = {0, 1}};
    systemCall(SYS_timer_settime, {static_cast<std::uintptr_t>(room.slot->timer), 0, addressOf(&times)});
    // Another thread may have stopped them all meanwhile.
    if (!isTiming) {
        stopTimer(*room.slot);
    }
}

ThreadRoom* ownRoom() {
    return static_cast<ThreadRoom*>(pthread_getspecific(roomKey));
}

void leaveThread(void* value) {
    auto* room = static_cast<ThreadRoom*>(value);
    if (room->slot != nullptr) {
        stopTimer(*room->slot);
        std::atomic_ref(room->slot->thread).store(0);
    }
    if (room->removeSignalStack()) {
        room->free();
    }
}

void enterFirstThread() {
    ownPid = ownId(SYS_getpid);
    if (ThreadRoom* room = ownRoom() != nullptr ? ownRoom() : ThreadRoom::make()) {
        enterThread(*room);
    }
}

/// A child has none of its parent's timers, and only the thread that forked.
void enterForkedChild() {
    ThreadRoom* const own = ownRoom();
    for (spool::TimedThread& slot : warpglassTimedThreads.slots) {
        static_assert(offsetof(ThreadRoom, desk.snapshot) == 0);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (auto* room = reinterpret_cast<ThreadRoom*>(slot.snapshot); room != nullptr && room != own) {
            room->free();
        }
        if (slot.thread != 0) {
            slot = {};
        }
    }
    if (own != nullptr) {
        own->slot = nullptr;
    }
    if (isTiming) {
        enterFirstThread();
    }
}

} // namespace

void startTimers() {
    for (const char* digit = std::getenv(spool::kSamplePeriodVariable); digit != nullptr && *digit != '\0'; ++digit) {
        periodNs = periodNs * 10 + (*digit - '0');
    }
    if (periodNs <= 0 || __register_atfork == nullptr || !claimSignal() ||
        pthread_key_create(&roomKey, leaveThread) != 0) {
        return;
    }
    prepareSnapshots(ownId(SYS_gettid));
    __register_atfork(nullptr, nullptr, enterForkedChild, nullptr);
    isTiming = true;
    warpglassTimedThreads.state = spool::TimedThreads::State::Running;
    enterFirstThread();
}

bool areTimersOn() {
    return isTiming;
}

void enterThread(ThreadRoom& room) {
    room.installSignalStack();
    if (pthread_setspecific(roomKey, &room) == 0 && isTiming) {
        startTimer(room);
    }
}

// A child of vfork shares this memory, but not the timers.

void stopOwnTimer() {
    if (isTiming && ownId(SYS_getpid) == ownPid && ownRoom() != nullptr && ownRoom()->slot != nullptr) {
        stopTimer(*ownRoom()->slot);
    }
}

void stopAllTimers() {
    if (isTiming && ownId(SYS_getpid) == ownPid) {
        isTiming = false;
        warpglassTimedThreads.state = spool::TimedThreads::State::Stopped;
        for (spool::TimedThread& slot : warpglassTimedThreads.slots) {
            stopTimer(slot);
        }
    }
}

} // namespace wg::timers
