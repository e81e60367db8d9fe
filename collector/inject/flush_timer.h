#pragma once

#include "collector/inject/spool_file.h"

#include <condition_variable>
#include <functional>

namespace wg::collector {

/// Flushes CUPTI from a thread of its own: every 100 ms, when the launcher asks, and at exit. CUPTI's own periodic
/// flush would deliver only full buffers. Like the spool, it is never destroyed.
class FlushTimer {
public:
    /// A forced flush also takes unfinished records. It comes before a stop, and at exit.
    FlushTimer(SpoolFile& file, std::function<void(bool isForced)> flush);

    /// Forces a flush and waits for it, but not for ever: a stuck CUPTI must not keep the program from exiting.
    void flushNow();
    /// The same, for the last time.
    void finish();

private:
    void run();

    SpoolFile& m_file;
    std::function<void(bool)> m_flush;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    int m_flushesWanted = 0;
    int m_flushesDone = 0;
    bool m_isExiting = false;
    bool m_isStuck = false;
};

} // namespace wg::collector
