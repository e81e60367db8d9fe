#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace wg {

/// Lets a second thread consume batches, in order, while the caller fills the next. `Batch` has `clear()`.
/// The thread lasts: one started for each batch tends to be put on its starter's core.
template <typename Batch>
class Handoff {
public:
    /// With more than one batch under way, a slow one does not hold up the caller.
    explicit Handoff(std::function<void(const Batch&)> consume, std::size_t mostUnderWay = 1)
        : m_consume(std::move(consume)), m_underWay(mostUnderWay),
          m_thread([this](const std::stop_token& quit) { serve(quit); }) {}

    Batch& filling() { return m_filling; }

    /// Waits for room, and throws what consuming an earlier batch threw.
    void send() {
        const std::unique_lock lock = awaitAtMost(m_underWay.size() - 1);
        std::swap(m_filling, m_underWay[m_sent++ % m_underWay.size()]);
        m_filling.clear();
        m_changed.notify_all();
    }
    /// Whether `send` would return or throw at once.
    bool hasRoom() {
        const std::scoped_lock lock(m_mutex);
        return m_failure || m_sent - m_consumed < m_underWay.size();
    }
    /// Sends what there is, and waits until all is consumed.
    void flush() {
        send();
        awaitAtMost(0);
    }

private:
    std::unique_lock<std::mutex> awaitAtMost(std::size_t underWay) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [&] { return m_failure || m_sent - m_consumed <= underWay; });
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        return lock;
    }

    void serve(const std::stop_token& quit) {
        std::unique_lock lock(m_mutex);
        while (!m_failure && m_changed.wait(lock, quit, [this] { return m_sent != m_consumed; })) {
            lock.unlock();
            std::exception_ptr failure;
            try {
                m_consume(m_underWay[m_consumed % m_underWay.size()]);
            } catch (...) {
                failure = std::current_exception();
            }
            lock.lock();
            m_failure = std::move(failure);
            ++m_consumed;
            m_changed.notify_all();
        }
    }

    std::function<void(const Batch&)> m_consume;
    Batch m_filling;
    /// A ring.
    std::vector<Batch> m_underWay;
    std::size_t m_sent = 0;
    std::size_t m_consumed = 0;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::exception_ptr m_failure;
    /// Last, so that it is waited for before anything that it uses is destroyed.
    std::jthread m_thread;
};

} // namespace wg
