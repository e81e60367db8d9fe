#include "core/import/spool/spooled_mpi.h"

#include "core/model/communication.h"
#include "core/model/cuda_terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

namespace wg {
namespace {

std::string nameOfCommunicator(std::uint64_t id) {
    return id == spool::kWorldCommunicator ? "MPI_COMM_WORLD"
                                           : fmt::format("comm-{:0{}x}", id, spool::kCommunicatorBits / 4);
}

} // namespace

void SpooledMpi::take(const spool::Record& record) {
    switch (record.type) {
    case spool::RecordType::MpiStatus: takeStatus(record.as<spool::MpiStatus>(), record.text); break;
    case spool::RecordType::MpiCall:
        takeCall({record.as<spool::MpiCall>(),
                  m_writer.name(EventKind::LibraryCall, record.text.empty() ? kUnnamed : record.text)});
        break;
    case spool::RecordType::MpiCompletion: takeCompletion(record.as<spool::MpiCompletion>()); break;
    default: break;
    }
}

void SpooledMpi::takeStatus(const spool::MpiStatus& status, std::string_view path) {
    if (status.shortfall == spool::MpiShortfall::UnknownAbi) {
        m_writer.report(
            {Severity::Warning, "mpi_unknown",
             fmt::format("MPI calls were not recorded because {} has the ABI of neither Open MPI nor MPICH.", path)});
        m_state.wasMpiUnknown = true;
        return;
    }
    m_state.wasMpiCalled = true;
    if (status.shortfall == spool::MpiShortfall::LargeCounts) {
        m_writer.report({Severity::Warning, "mpi_large_counts",
                         fmt::format("Some MPI calls may be missing: {} uses the large-count forms of MPI 4, such as "
                                     "MPI_Send_c, which are not recorded.",
                                     path)});
    }
    if (Process process = m_writer.catalog().process(m_events.process()); status.rank >= 0 && !process.rank) {
        process.rank = status.rank;
        m_writer.describeProcess(m_events.process(), std::move(process));
    }
}

void SpooledMpi::takeCall(const NamedCall& named) {
    m_state.wasMpiKept = true;
    m_lastNs = std::max(m_lastNs, named.call.endNs);
    if (named.call.isPendingReceive != 0) {
        m_receives[named.call.request] = named;
        return;
    }
    m_lastCall = store(named);
    if (m_lastCall && named.call.request != 0) {
        m_started[named.call.request] = *m_lastCall;
    }
}

void SpooledMpi::takeCompletion(const spool::MpiCompletion& completion) {
    std::optional<EventId> start;
    if (auto receive = m_receives.extract(completion.request)) {
        if (completion.isAbandoned == 0) {
            receive.mapped().call.message = completion.received;
        }
        start = store(receive.mapped());
    } else if (const auto started = m_started.extract(completion.request)) {
        start = started.mapped();
    }
    if (start && m_lastCall && completion.isByLastCall != 0) {
        m_writer.addLink({.from = *start, .to = *m_lastCall, .kind = std::string(kMpiRequestLink)});
    }
}

std::optional<EventId> SpooledMpi::store(const NamedCall& named) {
    const spool::MpiCall& call = named.call;
    m_arguments.clear();
    for (const auto& [key, value] : {std::pair(mpi_key::kSize, call.message.bytes),
                                     {mpi_key::kRemoteRank, call.message.rank},
                                     {mpi_key::kTag, call.message.tag},
                                     {mpi_key::kRecvSize, call.received.bytes},
                                     {mpi_key::kRecvRank, call.received.rank},
                                     {mpi_key::kRecvTag, call.received.tag},
                                     {mpi_key::kRootRank, call.rootRank},
                                     {mpi_key::kCommSize, call.commSize},
                                     {mpi_key::kSequence, call.sequence},
                                     {mpi_key::kErrorClass, call.errorClass != 0 ? call.errorClass : -1}}) {
        if (value >= 0) {
            m_arguments.add(key, value);
        }
    }
    if (call.communicator != spool::kUnknownCommunicator) {
        m_arguments.add(mpi_key::kCommunicator, std::string_view(nameOfCommunicator(call.communicator)));
    }
    return m_writer.add({.kind = EventKind::LibraryCall,
                         .span = {call.startNs, call.endNs},
                         .track = m_events.threadTrack(call.thread, "mpi"),
                         .name = named.name},
                        m_arguments);
}

void SpooledMpi::finish() {
    for (const auto& [request, receive] : std::exchange(m_receives, {})) {
        store(receive);
    }
}

} // namespace wg
