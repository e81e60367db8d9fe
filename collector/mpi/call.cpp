#include "collector/mpi/call.h"

#include "collector/common/environment.h"
#include "collector/inject/capture_windows.h"
#include "collector/mpi/call_log.h"

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

namespace wg::collector::mpi {

Call::Call(ProcessState& state, const Signature& signature, void* definition, Arguments& arguments)
    : m_state(state), m_signature(signature), m_definition(definition), m_arguments(arguments) {
    m_record.thread = CallLog::ofProcess().thread();
}

bool Call::forward() {
    m_record.startNs = nowNs();
    m_isKept = m_signature.form != Form::Unlisted && CaptureWindows::ofProcess().keepsPresent(m_record.startNs);
    m_result = callWith(m_definition, m_arguments);
    m_record.endNs = nowNs();
    m_record.errorClass = library().errorClassOf(m_result);
    return m_result == 0 || m_record.errorClass == library().abi().truncationClass;
}

const Status* Call::demandStatuses(std::size_t count) {
    Word& argument = m_arguments[m_signature.argumentCount - 1];
    if (argument == library().abi().statusIgnore) {
        const std::size_t bytes = count * library().abi().statusBytes;
        argument = reinterpret_cast<Word>(std::memset(m_scratch.allocate(bytes), 0, bytes));
    }
    return std::bit_cast<const Status*>(argument);
}

/// Not left to `MPI_Init`, which a main program in Fortran may make unseen.
void Call::noteRank() {
    if (!m_state.hasNotedRank && library().hasWorld()) {
        m_state.hasNotedRank = true;
        CallLog::ofProcess().write(spool::MpiStatus{.rank = library().rankIn(library().abi().world)});
    }
}

void Call::finish() {
    noteRank();
    if (m_signature.form == Form::Immediate && m_isKept && m_result == 0) {
        m_record.request = m_request.number = ++m_state.requests;
        m_record.isPendingReceive = m_request.receivesOn ? 1 : 0;
    }
    if (m_request.number != 0 || m_request.duplicate) {
        const auto* const place = std::bit_cast<const Stored<Request>*>(lastArgument());
        pending().add(library().load(place), {m_record.thread, place}, std::move(m_request));
    }
    const bool isListed = m_isKept && (m_signature.form != Form::Polling || !m_completions.empty());
    if (isListed || !m_completions.empty()) {
        CallLog::ofProcess().write(isListed ? &m_record : nullptr, m_signature.name, m_completions);
    }
}

spool::MpiMessage messageIn(const Library& library, const Communicator& communicator, const Status* statuses,
                            std::size_t index) {
    const std::optional<Envelope> envelope = library.envelopeOf(statuses, index);
    if (!envelope) {
        return {};
    }
    return {.bytes = envelope->bytes, .rank = communicator.worldRankOf(envelope->source), .tag = envelope->tag};
}

} // namespace wg::collector::mpi
