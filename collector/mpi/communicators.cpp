#include "collector/mpi/communicators.h"

#include <algorithm>
#include <cstddef>

namespace wg::collector::mpi {
namespace {

/// Ranks on other machines must get the same, so this is no library's hash.
std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    constexpr std::uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
    for (const std::uint64_t addend : {kGoldenRatio, value, kGoldenRatio}) {
        hash = (hash + addend) * kGoldenRatio;
        hash ^= hash >> 32U;
    }
    return hash;
}

std::uint64_t hashOfMembers(const Communicator& communicator) {
    std::uint64_t hash = 0;
    for (const int rank : communicator.worldRanks) {
        hash = mixed(hash, static_cast<std::uint64_t>(rank));
    }
    return hash;
}

std::uint64_t idFrom(std::uint64_t hash) {
    return std::max(hash >> (64 - spool::kCommunicatorBits), spool::kWorldCommunicator + 1);
}

int releaseAttribute(Word /*comm*/, int /*key*/, void* value, void* /*state*/) {
    delete static_cast<CommunicatorPtr*>(value);
    return 0;
}

} // namespace

int Communicator::worldRankOf(int peer) const {
    if (id == spool::kWorldCommunicator) {
        return peer < size ? peer : -1;
    }
    return peer >= 0 && peer < std::ssize(worldRanks) ? worldRanks[static_cast<std::size_t>(peer)] : -1;
}

void Communicator::label(spool::MpiCall& call) const {
    if (id != spool::kUnknownCommunicator) {
        call.communicator = id;
        call.commSize = size;
    }
}

bool Communicators::isReady() {
    if (!m_isReady && m_library.hasWorld()) {
        std::call_once(m_setUp, [this] {
            m_world = std::make_shared<Communicator>();
            m_world->id = spool::kWorldCommunicator;
            m_world->size = m_library.sizeOf(m_library.abi().world);
            m_world->ownRank = m_library.rankIn(m_library.abi().world);
            m_self = describe(m_library.abi().self);
            m_self->id = idFrom(hashOfMembers(*m_self));
            m_key = m_library.createKey(releaseAttribute);
            m_isReady = true;
        });
    }
    return m_isReady;
}

CommunicatorPtr Communicators::describe(Comm comm) const {
    auto communicator = std::make_shared<Communicator>();
    communicator->size = m_library.sizeOf(comm);
    communicator->ownRank = m_library.rankIn(comm);
    communicator->isInter = m_library.isInter(comm);
    communicator->worldRanks = m_library.worldRanksOfPeers(comm);
    return communicator;
}

CommunicatorPtr Communicators::attachedTo(Comm comm) const {
    const auto* const attached = static_cast<const CommunicatorPtr*>(m_library.attributeOf(comm, m_key));
    return attached != nullptr ? *attached : nullptr;
}

void Communicators::attach(Comm comm, const CommunicatorPtr& communicator) const {
    m_library.setAttribute(comm, m_key, new CommunicatorPtr(communicator));
}

CommunicatorPtr Communicators::find(Comm comm) {
    if (!isReady()) {
        return nullptr;
    }
    if (comm == m_library.abi().world || comm == m_library.abi().self) {
        return comm == m_library.abi().world ? m_world : m_self;
    }
    if (CommunicatorPtr known = attachedTo(comm)) {
        return known;
    }
    CommunicatorPtr stranger = describe(comm);
    // Never waited for: its holder may be waiting for a lock of MPI's that this thread has.
    if (const std::unique_lock lock(m_attaching, std::try_to_lock); lock && !attachedTo(comm)) {
        attach(comm, stranger);
    }
    return stranger;
}

CommunicatorPtr Communicators::describeChild(Comm parent, Comm model, int tag) {
    const CommunicatorPtr origin = find(parent);
    if (!origin) {
        return nullptr;
    }
    CommunicatorPtr child = describe(model);
    if (!child->isInter && std::ranges::none_of(child->worldRanks, [](int rank) { return rank < 0; })) {
        const std::uint64_t members = mixed(hashOfMembers(*child), static_cast<std::uint64_t>(tag));
        const std::lock_guard lock(m_counting);
        CreationCounts& counts = origin->id != spool::kUnknownCommunicator ? origin->children : m_orphans;
        child->id = idFrom(mixed(mixed(members, origin->id), counts[members]++));
    }
    return child;
}

} // namespace wg::collector::mpi
