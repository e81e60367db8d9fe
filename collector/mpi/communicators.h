#pragma once

#include "collector/mpi/library.h"
#include "collector/spool/mpi_records.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace wg::collector::mpi {

/// How many communicators have been made so far, by the hash of their members.
using CreationCounts = std::unordered_map<std::uint64_t, std::uint64_t>;

struct Communicator {
    /// Negative for what is no rank, such as `MPI_ANY_SOURCE`, and for a process of another world.
    [[nodiscard]] int worldRankOf(int peer) const;
    /// Gives a call its id and size, if the id is known.
    void label(spool::MpiCall& call) const;

    std::uint64_t id = spool::kUnknownCommunicator;
    int size = 0;
    int ownRank = 0;
    bool isInter = false;
    /// Empty for the world.
    std::vector<int> worldRanks;
    std::atomic<std::int64_t> collectives = 0;
    CreationCounts children;
};

/// A pending receive keeps its communicator, which the program may free meanwhile.
using CommunicatorPtr = std::shared_ptr<Communicator>;

/// Gives communicators ids on which their members agree without a message. All members make the children of one parent
/// in the same order, so an id is a hash of the parent's, the members, and how many such children came before. What is
/// known of each hangs on it as an attribute, and so goes when it is freed, by whatever route.
class Communicators {
public:
    explicit Communicators(const Library& library) : m_library(library) {}

    /// Null while MPI has no world. One that was not seen being made has no id.
    CommunicatorPtr find(Comm comm);
    /// For a new child of `parent` with the members of `model`. Calls with different tags may run at the same time.
    CommunicatorPtr describeChild(Comm parent, Comm model, int tag = -1);
    void attach(Comm comm, const CommunicatorPtr& communicator) const;

private:
    bool isReady();
    [[nodiscard]] CommunicatorPtr describe(Comm comm) const;
    [[nodiscard]] CommunicatorPtr attachedTo(Comm comm) const;

    const Library& m_library;
    std::once_flag m_setUp;
    std::atomic<bool> m_isReady = false;
    CommunicatorPtr m_world;
    CommunicatorPtr m_self;
    int m_key = 0;
    std::mutex m_attaching;
    std::mutex m_counting;
    /// For parents that have no id.
    CreationCounts m_orphans;
};

} // namespace wg::collector::mpi
