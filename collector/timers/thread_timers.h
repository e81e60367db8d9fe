#pragma once

#include "collector/timers/thread_room.h"

// A timer for each thread of this process.
namespace wg::timers {

/// Call it while there is only one thread. It does nothing unless a sampler has asked for timers.
void startTimers();
bool areTimersOn();
/// On a new thread, before its own code. The room is freed when the thread ends.
void enterThread(ThreadRoom& room);

/// These two are for good.
void stopOwnTimer();
void stopAllTimers();

} // namespace wg::timers
