#include "ui/common/job_queue.h"

#include "core/base/error.h"

namespace wg::ui {
namespace {

std::atomic<int> openTickets = 0;

} // namespace

Progress JobStatus::reporter(const std::stop_token& stop) {
    return [this, stop](Stage newStage, double newShare) {
        if (stop.stop_requested()) {
            throw Cancelled();
        }
        stage = newStage;
        share = newShare;
    };
}

/// Lives from posting until the reply has run or been dropped.
struct JobQueue::Ticket {
    Ticket(Job work, std::stop_token token) : job(std::move(work)), stop(std::move(token)) { ++openTickets; }
    Ticket(const Ticket&) = delete;
    ~Ticket() { --openTickets; }

    Job job;
    std::stop_token stop;
    Reply reply;
};

JobQueue::JobQueue() : m_thread([this](const std::stop_token& quit) { serve(quit); }) {
    connect(this, &JobQueue::answered, this, &JobQueue::deliverOne, Qt::QueuedConnection);
}

JobQueue::~JobQueue() {
    cancelAll();
}

bool JobQueue::isAnyBusy() {
    return openTickets > 0;
}

void JobQueue::enqueue(Job job) {
    const std::scoped_lock lock(m_mutex);
    m_jobs.push_back(std::make_shared<Ticket>(std::move(job), m_cancel.get_token()));
    m_hasJobs.notify_one();
}

void JobQueue::cancelAll() {
    const std::scoped_lock lock(m_mutex);
    m_jobs.clear();
    std::exchange(m_cancel, {}).request_stop();
}

JobQueue::Reply JobQueue::attempt(const Ticket& ticket) {
    try {
        return ticket.job(ticket.stop);
    } catch (const Cancelled&) {
        return [] {};
    } catch (const std::exception& failure) {
        return [this, message = QString::fromUtf8(failure.what())] { Q_EMIT failed(message); };
    }
}

void JobQueue::serve(const std::stop_token& quit) {
    std::unique_lock lock(m_mutex);
    while (m_hasJobs.wait(lock, quit, [this] { return !m_jobs.empty(); })) {
        std::shared_ptr<Ticket> ticket = std::move(m_jobs.front());
        m_jobs.pop_front();
        lock.unlock();
        ticket->reply = attempt(*ticket);
        lock.lock();
        m_answered.push_back(std::move(ticket));
        Q_EMIT answered(QPrivateSignal());
    }
}

void JobQueue::deliverOne() {
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Ticket> ticket = std::move(m_answered.front());
    m_answered.pop_front();
    lock.unlock();
    if (!ticket->stop.stop_requested()) {
        ticket->reply();
    }
}

} // namespace wg::ui
