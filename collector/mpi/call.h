#pragma once

#include "collector/mpi/communicators.h"
#include "collector/mpi/functions.h"
#include "collector/mpi/library.h"
#include "collector/mpi/pending.h"
#include "collector/spool/mpi_records.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace wg::collector::mpi {

/// What the calls of a process share.
struct ProcessState {
    const Library library;
    Communicators communicators{library};
    Pending pending;
    std::atomic<std::uint64_t> requests = 0;
    std::atomic<bool> hasNotedRank = false;
};

enum class Form : std::uint8_t {
    Blocking,
    /// Its last argument receives a request.
    Immediate,
    /// Recorded only if it completes a request.
    Polling,
    /// Followed for what it tells of other calls.
    Unlisted,
};

struct Signature {
    std::string_view name;
    std::size_t argumentCount = 0;
    Form form{};
};

/// One call on its way through. Its handler forwards it, and fills in the record.
class Call {
public:
    Call(ProcessState& state, const Signature& signature, void* definition, Arguments& arguments);

    /// Makes the call. False if MPI refused it, in which case its arguments may be anything. A message that was cut
    /// short has still been received.
    bool forward();
    /// Before `forward`: where the statuses will be, which are the last argument. Makes room if the program ignores
    /// them.
    const Status* demandStatuses(std::size_t count = 1);
    /// Writes what the handler has found, and remembers the request of an immediate call.
    void finish();

    [[nodiscard]] const Library& library() const { return m_state.library; }
    Communicators& communicators() { return m_state.communicators; }
    Pending& pending() { return m_state.pending; }
    [[nodiscard]] Word lastArgument() const { return m_arguments[m_signature.argumentCount - 1]; }
    /// Lasts as long as the call.
    std::pmr::memory_resource* scratch() { return &m_scratch; }
    [[nodiscard]] bool hasBegun() const { return m_record.startNs != 0; }
    [[nodiscard]] bool hasReturned() const { return m_record.endNs != 0; }
    [[nodiscard]] int result() const { return m_result; }

    spool::MpiCall& record() { return m_record; }
    /// Of an immediate call.
    PendingRequest& request() { return m_request; }
    void addCompletion(const spool::MpiCompletion& completion) { m_completions.push_back(completion); }

private:
    void noteRank();

    ProcessState& m_state;
    const Signature& m_signature;
    void* m_definition;
    Arguments& m_arguments;
    int m_result = 0;
    spool::MpiCall m_record;
    PendingRequest m_request;
    bool m_isKept = false;
    /// Enough for a dozen requests.
    std::array<std::byte, 1024> m_room;
    std::pmr::monotonic_buffer_resource m_scratch{m_room.data(), m_room.size(), std::pmr::new_delete_resource()};
    std::pmr::vector<spool::MpiCompletion> m_completions{&m_scratch};
};

/// What a completed receive got. Nothing is known of one that was cancelled.
spool::MpiMessage messageIn(const Library& library, const Communicator& communicator, const Status* statuses,
                            std::size_t index = 0);

} // namespace wg::collector::mpi
