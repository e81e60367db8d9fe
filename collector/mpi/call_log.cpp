#include "collector/mpi/call_log.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <memory>

namespace wg::collector::mpi {
namespace {

/// Never destroyed, as the program may call MPI from its static destructors.
std::atomic<CallLog*> currentLog = nullptr;
thread_local std::uint32_t ownThread = 0;

} // namespace

CallLog& CallLog::ofProcess() {
    CallLog* log = currentLog;
    if (log == nullptr) {
        auto fresh = std::make_unique<CallLog>();
        if (currentLog.compare_exchange_strong(log, fresh.get())) {
            log = fresh.release();
        }
    }
    return *log;
}

void CallLog::prepareForForks() {
    pthread_atfork(nullptr, nullptr, [] {
        currentLog = nullptr;
        ownThread = 0;
    });
}

std::uint32_t CallLog::thread() {
    if (ownThread == 0) {
        ownThread = static_cast<std::uint32_t>(gettid());
        std::array<char, 17> name{};
        prctl(PR_GET_NAME, name.data());
        const std::lock_guard lock(m_mutex);
        m_writer.write(spool::ObjectName{.object = spool::NamedObject::SystemThread, .id = ownThread}, name.data());
    }
    return ownThread;
}

void CallLog::write(const spool::MpiStatus& status, std::string_view path) {
    const std::lock_guard lock(m_mutex);
    m_writer.write(status, path);
}

void CallLog::write(const spool::MpiCall* call, std::string_view name,
                    std::span<const spool::MpiCompletion> completions) {
    const std::lock_guard lock(m_mutex);
    if (call != nullptr) {
        m_writer.write(*call, name);
    }
    for (spool::MpiCompletion completion : completions) {
        completion.isByLastCall = call != nullptr ? 1 : 0;
        m_writer.write(completion);
    }
}

} // namespace wg::collector::mpi
