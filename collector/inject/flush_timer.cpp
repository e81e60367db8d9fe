#include "collector/inject/flush_timer.h"

#include <csignal>
#include <thread>

namespace wg::collector {
namespace {

constexpr std::chrono::milliseconds kPeriod{100};
constexpr std::chrono::seconds kLongestExitDelay{10};

/// A thread inherits its creator's mask, and the program's signals must never be delivered to ours.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &m_previous);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &m_previous, nullptr); }

private:
    sigset_t m_previous{};
};

} // namespace

FlushTimer::FlushTimer(SpoolFile& file, std::function<void(bool)> flush) : m_file(file), m_flush(std::move(flush)) {
    const SignalsBlocked blocked;
    std::thread([this] { run(); }).detach();
}

void FlushTimer::run() {
    pthread_setname_np(pthread_self(), "warpglass-flush");
    std::unique_lock lock(m_mutex);
    // A program that is being stopped may go on for a while, to clean up, and so does the flushing.
    for (bool hasAnswered = false; !m_isDone;) {
        const bool isExiting = m_changed.wait_for(lock, kPeriod, [this] { return m_isExiting; });
        const bool isForced = isExiting || (!hasAnswered && m_file.isSet(&spool::FileHeader::isFlushRequested));
        lock.unlock();
        m_flush(isForced);
        if (isForced) {
            hasAnswered = true;
            m_file.setFlag(&spool::FileHeader::hasFlushedAll, 1);
        }
        lock.lock();
        m_isDone = isExiting;
    }
    m_changed.notify_all();
}

void FlushTimer::finish() {
    std::unique_lock lock(m_mutex);
    m_isExiting = true;
    m_changed.notify_all();
    m_changed.wait_for(lock, kLongestExitDelay, [this] { return m_isDone; });
}

} // namespace wg::collector
