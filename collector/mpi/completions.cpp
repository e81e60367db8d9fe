// The waits, and the tests that have the same leading arguments.
#include "collector/mpi/handlers.h"

#include <cstddef>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

namespace wg::collector::mpi {
namespace {

/// Tells which requests a call completed by their handles, which MPI then sets to null. Unlike the flags, that holds
/// after an error too.
class RequestWatch {
public:
    RequestWatch(Call& call, int count, const Stored<Request>* requests)
        : m_call(call), m_requests(requests),
          m_handles(requests != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0, call.scratch()) {
        for (std::size_t index = 0; index < size(); ++index) {
            m_handles[index] = call.library().load(requests, index);
        }
    }

    [[nodiscard]] std::size_t size() const { return m_handles.size(); }

    [[nodiscard]] bool isAnyDone() const {
        std::size_t index = 0;
        while (index < size() && !isDone(index)) {
            ++index;
        }
        return index < size();
    }

    /// With no `statuses`, it was freed.
    void completeIfDone(std::size_t index, const Status* statuses, std::size_t statusIndex) const {
        if (!isDone(index)) {
            return;
        }
        const Library& library = m_call.library();
        const std::optional<PendingRequest> request =
            m_call.pending().take(m_handles[index], {m_call.record().thread, library.placeOf(m_requests, index)});
        if (request && request->number != 0) {
            spool::MpiCompletion completion{.request = request->number, .isAbandoned = statuses == nullptr ? 1U : 0U};
            if (request->receivesOn && statuses != nullptr) {
                completion.received = messageIn(library, *request->receivesOn, statuses, statusIndex);
            }
            m_call.addCompletion(completion);
        } else if (request && statuses != nullptr && m_call.result() == 0) {
            m_call.communicators().attach(request->duplicateHandle, request->duplicate);
        }
    }

private:
    [[nodiscard]] bool isDone(std::size_t index) const {
        return index < size() && m_call.library().load(m_requests, index) != m_handles[index];
    }

    Call& m_call;
    const Stored<Request>* m_requests;
    std::pmr::vector<Request> m_handles;
};

} // namespace

void onWait(Call& call, const Stored<Request>* request) {
    onWaitany(call, 1, request);
}

void onWaitany(Call& call, int count, const Stored<Request>* requests) {
    const RequestWatch watch(call, count, requests);
    const Status* const status = call.demandStatuses();
    call.forward();
    for (std::size_t index = 0; index < watch.size(); ++index) {
        watch.completeIfDone(index, status, 0);
    }
}

void onWaitall(Call& call, int count, const Stored<Request>* requests) {
    const RequestWatch watch(call, count, requests);
    const Status* const statuses = watch.size() > 0 ? call.demandStatuses(watch.size()) : nullptr;
    call.forward();
    for (std::size_t index = 0; index < watch.size(); ++index) {
        watch.completeIfDone(index, statuses, index);
    }
}

void onWaitsome(Call& call, int count, const Stored<Request>* requests, const int* doneCount, const int* doneIndices) {
    const RequestWatch watch(call, count, requests);
    const Status* const statuses = watch.size() > 0 ? call.demandStatuses(watch.size()) : nullptr;
    call.forward();
    // A call that was refused has completed none, and has not set its outputs.
    if (!watch.isAnyDone()) {
        return;
    }
    for (std::size_t done = 0; done < watch.size() && std::cmp_less(done, *doneCount); ++done) {
        watch.completeIfDone(static_cast<std::size_t>(doneIndices[done]), statuses, done);
    }
}

void onRequestFree(Call& call, const Stored<Request>* request) {
    const RequestWatch watch(call, 1, request);
    call.forward();
    watch.completeIfDone(0, nullptr, 0);
}

} // namespace wg::collector::mpi
