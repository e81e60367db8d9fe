#pragma once

#include "collector/spool/format.h"
#include "core/import/common/cupti_events.h"

namespace wg {

/// Joins CUPTI's records of synchronisations and of CUDA events to their calls, which may come before or after them.
/// Only the call tells a wait from a query, for which CUPTI writes the same record, and gives an event its time.
class SyncMatcher {
public:
    explicit SyncMatcher(CuptiEvents& events) : m_events(events) {}

    void addCall(const spool::Call& call, std::string_view name);
    void addSync(const spool::Sync& sync);
    void addEventRecord(const spool::EventRecord& record);
    /// Stores the synchronisations whose call never came.
    void finish();

private:
    enum class CallKind : std::uint8_t { Other, Wait, Query, EventRecord };

    struct Companions {
        std::optional<CallKind> callKind;
        TimeSpan callSpan;
        std::optional<spool::Sync> sync;
        std::optional<spool::EventRecord> eventRecord;
    };
    using ByCorrelation = std::map<std::uint32_t, Companions>;

    static CallKind kindOf(std::string_view name);
    Companions& companionsOf(std::uint32_t correlation);
    void storeIfJoined(Companions& companions);
    void storeSync(const spool::Sync& sync);
    void giveUpOn(const Companions& companions);

    CuptiEvents& m_events;
    std::unordered_map<std::uint32_t, CallKind> m_kindsByNameId;
    ByCorrelation m_recent;
};

} // namespace wg
