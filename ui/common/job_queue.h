#pragma once

#include "core/base/progress.h"

#include <QObject>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace wg::ui {

/// Where a job leaves word of how far it is, for the GUI thread to read when it likes.
struct JobStatus {
    /// Empty until the first report.
    std::atomic<std::optional<Stage>> stage;
    std::atomic<double> share = 0;

    /// It throws `Cancelled` once `stop` is requested.
    Progress reporter(const std::stop_token& stop);
};

/// Runs jobs in order on a thread of its own, and hands each result back on the GUI thread.
class JobQueue : public QObject {
    Q_OBJECT

public:
    JobQueue();
    /// Cancels the running job and waits for it.
    ~JobQueue() override;

    /// `work(stop_token)` runs on the queue's thread; `done(result)` follows unless the job was cancelled or failed.
    template <typename Work, typename Done>
    void post(Work work, Done done) {
        enqueue([work = std::move(work), done = std::move(done)](const std::stop_token& stop) -> Reply {
            return [done, result = work(stop)]() mutable { done(std::move(result)); };
        });
    }
    /// Nothing that was posted before will be heard of again.
    void cancelAll();

    /// Whether any queue has a job whose result is still to come. For screenshots and tests.
    static bool isAnyBusy();

Q_SIGNALS:
    void failed(const QString& message);
    void answered(QPrivateSignal);

private:
    using Reply = std::function<void()>;
    using Job = std::function<Reply(const std::stop_token&)>;
    struct Ticket;

    void enqueue(Job job);
    void serve(const std::stop_token& quit);
    Reply attempt(const Ticket& ticket);
    void deliverOne();

    std::mutex m_mutex;
    std::condition_variable_any m_hasJobs;
    std::deque<std::shared_ptr<Ticket>> m_jobs;
    /// Under our own lock, not inside Qt's event, so that ThreadSanitizer can follow a result.
    std::deque<std::shared_ptr<Ticket>> m_answered;
    std::stop_source m_cancel;
    std::jthread m_thread;
};

} // namespace wg::ui
