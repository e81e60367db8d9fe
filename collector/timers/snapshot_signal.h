#pragma once

#include "collector/spool/memory_cache.h"
#include "collector/spool/snapshot.h"
#include "collector/timers/timer_pace.h"

namespace wg::timers {

/// glibc keeps this signal for `setuid`, and lets no program block, await, ignore or catch it. So it can be neither in
/// a program's way nor taken from us. Should glibc put its own handler back, that one ignores timers.
inline constexpr int kSignal = 33;

/// What one thread's handler works with. Its timer's signal points to it.
struct Desk {
    spool::Snapshot snapshot;
    spool::MemoryCache<1024, 8> memory;
    TimerPace pace;
    int thread;
};

/// Before the first timer starts.
void prepareSnapshots(int thread);
/// Puts our handler before glibc's, which comes with the second thread. False if that is refused.
bool claimSignal();

} // namespace wg::timers
