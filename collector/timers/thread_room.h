#pragma once

#include "collector/timers/snapshot_signal.h"

namespace wg::timers {

/// All that one thread needs, in a mapping of its own. Its signal stack lies below, and pages that are never touched
/// cost nothing.
struct ThreadRoom {
    Desk desk;
    void* (*start)(void*);
    void* argument;
    spool::TimedThread* slot;
    std::size_t stackBytes;

    /// Null if there is no memory.
    static ThreadRoom* make();
    void free();

    /// For the calling thread, unless it has one. So one with little stack left needs no more.
    void installSignalStack();
    /// False if the thread is on it.
    bool removeSignalStack();
};

inline int ownId(long call) {
    return static_cast<int>(spool::systemCall(call, {}));
}

} // namespace wg::timers
