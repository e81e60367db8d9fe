#pragma once

#include "collector/mpi/communicators.h"
#include "collector/mpi/library.h"

#include <compare>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace wg::collector::mpi {

struct PendingRequest {
    /// 0 if the call that started it is not kept.
    std::uint64_t number = 0;
    /// Of a receive.
    CommunicatorPtr receivesOn;
    /// Of `MPI_Comm_idup`, whose result may not be touched until it is complete.
    CommunicatorPtr duplicate;
    Comm duplicateHandle{};
};

/// The requests that have been started and not completed, and the messages that have been matched and not received.
class Pending {
public:
    /// Where and by whom a handle is held.
    struct Holder {
        std::uint32_t thread = 0;
        const Stored<Request>* place = nullptr;

        auto operator<=>(const Holder&) const = default;
    };

    void add(Request handle, Holder holder, PendingRequest request);
    /// Both MPIs give one handle to all requests that were complete from the start. So this prefers the last that the
    /// thread stored in that place, then the thread's first, and then any thread's.
    std::optional<PendingRequest> take(Request handle, Holder holder);

    void add(Message handle, CommunicatorPtr communicator);
    /// Null if its probe was not seen.
    CommunicatorPtr take(Message handle);

private:
    struct Key {
        Request handle{};
        Holder holder;
        std::uint64_t order = 0;

        auto operator<=>(const Key&) const = default;
    };

    std::mutex m_mutex;
    std::uint64_t m_added = 0;
    std::map<Key, PendingRequest> m_requests;
    std::unordered_map<Message, CommunicatorPtr> m_messages;
};

} // namespace wg::collector::mpi
