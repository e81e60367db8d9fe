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

    /// Waits for the last flush, but not for ever: a stuck CUPTI must not keep the program from exiting.
    void finish();

private:
    void run();

    SpoolFile& m_file;
    std::function<void(bool)> m_flush;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_isExiting = false;
    bool m_isDone = false;
};

} // namespace wg::collector
