#include "collector/inject/flush_timer.h"

#include "collector/inject/own_threads.h"

namespace wg::collector {
namespace {

constexpr std::chrono::milliseconds kPeriod{100};
constexpr std::chrono::seconds kLongestExitDelay{10};

} // namespace

FlushTimer::FlushTimer(SpoolFile& file, std::function<void(bool)> flush) : m_file(file), m_flush(std::move(flush)) {
    startOwnThread("warpglass-flush", [this] { run(); });
}

void FlushTimer::run() {
    std::unique_lock lock(m_mutex);
    // A program that is being stopped may go on for a while, to clean up, and so does the flushing.
    for (bool hasAnswered = false, isLast = false; !isLast;) {
        const bool isWanted = m_changed.wait_for(lock, kPeriod, [this] { return m_flushesWanted > m_flushesDone; });
        const bool isRequested = !hasAnswered && m_file.isSet(&spool::FileHeader::isFlushRequested);
        const int wanted = m_flushesWanted;
        isLast = isWanted && m_isExiting;
        lock.unlock();
        m_flush(isWanted || isRequested);
        if (isWanted || isRequested) {
            hasAnswered = hasAnswered || isRequested;
            m_file.setFlag(&spool::FileHeader::hasFlushedAll, 1);
        }
        lock.lock();
        m_flushesDone = wanted;
        m_changed.notify_all();
    }
}

void FlushTimer::flushNow() {
    std::unique_lock lock(m_mutex);
    const int wanted = ++m_flushesWanted;
    m_changed.notify_all();
    m_isStuck = m_isStuck || !m_changed.wait_for(lock, kLongestExitDelay, [&] { return m_flushesDone >= wanted; });
}

void FlushTimer::finish() {
    {
        const std::lock_guard lock(m_mutex);
        m_isExiting = true;
    }
    flushNow();
}

} // namespace wg::collector
