#include "core/import/spool/sync_matcher.h"

#include "core/model/cuda_terms.h"

namespace wg {
namespace {

/// A call and its record are at most a buffer or two apart.
constexpr std::size_t kMostRemembered = 65'536;

} // namespace

SyncMatcher::CallKind SyncMatcher::kindOf(std::string_view name) {
    const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (has("EventQuery") || has("StreamQuery")) {
        return CallKind::Query;
    }
    if (has("Synchronize") || has("WaitEvent")) {
        return CallKind::Wait;
    }
    return has("EventRecord") ? CallKind::EventRecord : CallKind::Other;
}

SyncMatcher::Companions& SyncMatcher::companionsOf(std::uint32_t correlation) {
    if (m_recent.size() >= kMostRemembered && !m_recent.contains(correlation)) {
        giveUpOn(m_recent.extract(m_recent.begin()).mapped());
    }
    return m_recent[correlation];
}

void SyncMatcher::addCall(const spool::Call& call, std::string_view name) {
    const auto [known, isNew] = m_kindsByNameId.try_emplace(call.nameId);
    if (isNew) {
        known->second = kindOf(name);
    }
    if (known->second != CallKind::Other) {
        Companions& companions = companionsOf(call.correlation);
        // The collector's own wait at exit is no more the program's wait than a query is.
        companions.callKind = call.isOwn != 0 ? CallKind::Query : known->second;
        companions.callSpan = {call.startNs, call.endNs};
        storeIfJoined(companions);
    }
}

void SyncMatcher::addSync(const spool::Sync& sync) {
    Companions& companions = companionsOf(sync.work.correlation);
    giveUpOn(companions);
    companions.sync = sync;
    storeIfJoined(companions);
}

void SyncMatcher::addEventRecord(const spool::EventRecord& record) {
    Companions& companions = companionsOf(record.correlation);
    companions.eventRecord = record;
    storeIfJoined(companions);
}

void SyncMatcher::storeIfJoined(Companions& companions) {
    if (!companions.callKind) {
        return;
    }
    if (const auto sync = std::exchange(companions.sync, std::nullopt);
        sync && companions.callKind != CallKind::Query) {
        storeSync(*sync);
    }
    if (const auto record = std::exchange(companions.eventRecord, std::nullopt)) {
        m_events.addSync({.span = companions.callSpan,
                          .context = record->context,
                          .stream = record->stream,
                          .correlation = record->correlation},
                         kEventRecordSync, record->cudaEvent);
    }
}

void SyncMatcher::storeSync(const spool::Sync& sync) {
    m_events.addSync({.span = {sync.work.startNs, sync.work.endNs},
                      .context = sync.work.context,
                      .stream = sync.work.stream,
                      .correlation = sync.work.correlation},
                     sync.type, sync.cudaEvent);
}

void SyncMatcher::giveUpOn(const Companions& companions) {
    // An event with no call lay outside what was kept, and has no time.
    if (companions.sync) {
        storeSync(*companions.sync);
    }
}

void SyncMatcher::finish() {
    for (const auto& entry : std::exchange(m_recent, {})) {
        giveUpOn(entry.second);
    }
}

} // namespace wg
