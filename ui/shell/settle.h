#pragma once

#include "ui/common/job_queue.h"

#include <QCoreApplication>
#include <QThread>

namespace wg::ui {

/// Runs the event loop until every job has answered and all that it caused is painted.
inline void settle() {
    constexpr int kQuietRounds = 4;
    // Looking this often would take a long job's processor, so the pauses grow.
    constexpr unsigned long kLongestPauseUs = 10'000;
    unsigned long busyRounds = 0;
    for (int quiet = 0; quiet < kQuietRounds;) {
        const bool wasBusy = JobQueue::isAnyBusy();
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        quiet = wasBusy || JobQueue::isAnyBusy() ? 0 : quiet + 1;
        QThread::usleep(quiet > 0 ? 200 : std::min(200 + 10 * busyRounds++, kLongestPauseUs));
    }
}

} // namespace wg::ui
