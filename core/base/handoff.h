#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace wg {

/// Lets a second thread consume one batch while the caller fills the next. `Batch` has `clear()`.
/// The thread lasts: one started for each batch tends to be put on its starter's core.
template <typename Batch>
class Handoff {
public:
    explicit Handoff(std::function<void(const Batch&)> consume)
        : m_consume(std::move(consume)), m_thread([this](const std::stop_token& quit) { serve(quit); }) {}

    Batch& filling() { return m_filling; }

    /// Waits for the batch before, and throws what consuming that threw.
    void send() {
        const std::unique_lock lock = awaitIdle();
        std::swap(m_filling, m_consumed);
        m_filling.clear();
        m_isBusy = true;
        m_changed.notify_all();
    }
    /// Sends what there is, and waits until all is consumed.
    void flush() {
        send();
        awaitIdle();
    }

private:
    std::unique_lock<std::mutex> awaitIdle() {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return !m_isBusy; });
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
        return lock;
    }

    void serve(const std::stop_token& quit) {
        for (std::unique_lock lock(m_mutex); m_changed.wait(lock, quit, [this] { return m_isBusy; });) {
            try {
                m_consume(m_consumed);
            } catch (...) {
                m_failure = std::current_exception();
            }
            m_isBusy = false;
            m_changed.notify_all();
        }
    }

    std::function<void(const Batch&)> m_consume;
    Batch m_filling;
    Batch m_consumed;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    bool m_isBusy = false;
    std::exception_ptr m_failure;
    /// Last, so that it is waited for before anything that it uses is destroyed.
    std::jthread m_thread;
};

} // namespace wg
