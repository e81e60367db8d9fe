#pragma once

#include "collector/spool/mpi_records.h"
#include "collector/spool/reader.h"
#include "core/import/common/cupti_events.h"
#include "core/import/spool/spool_importer.h"

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>

namespace wg {

/// The MPI calls of one process, with a link from each that starts a request to the one that completes it.
class SpooledMpi {
public:
    SpooledMpi(SessionWriter& writer, CuptiEvents& events, CollectorState& state)
        : m_writer(writer), m_events(events), m_state(state) {}

    /// Any record of mpi_records.h.
    void take(const spool::Record& record);
    /// Receives that never completed are stored with what they asked for.
    void finish();

    [[nodiscard]] std::int64_t lastNs() const { return m_lastNs; }

private:
    struct NamedCall {
        spool::MpiCall call;
        NameId name{};
    };

    void takeStatus(const spool::MpiStatus& status, std::string_view path);
    void takeCall(const NamedCall& named);
    void takeCompletion(const spool::MpiCompletion& completion);
    std::optional<EventId> store(const NamedCall& named);

    SessionWriter& m_writer;
    CuptiEvents& m_events;
    CollectorState& m_state;
    /// These two are by request. A receive is held back until its source, tag and size are known.
    std::unordered_map<std::uint64_t, EventId> m_started;
    std::map<std::uint64_t, NamedCall> m_receives;
    std::optional<EventId> m_lastCall;
    Arguments m_arguments;
    std::int64_t m_lastNs = 0;
};

} // namespace wg
