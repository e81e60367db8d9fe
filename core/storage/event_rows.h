#pragma once

#include "core/storage/session.h"

#include <unordered_map>

namespace wg {

/// An event with its details, which are empty where they were not read.
struct EventRow : StoredEvent {
    Launch launch;
    Transfer transfer;
};

/// Makes whole rows of many index entries at once. Events that are near in time have near ids, and reading a run of the
/// table is ten times quicker than seeking each event.
class EventRowReader {
public:
    using Visitor = std::function<bool(const EventRow&)>;

    explicit EventRowReader(SessionReader& reader);

    /// In the order given. False if `visit` returned false. The file is not locked while `visit` runs.
    bool forEach(std::span<const IndexEntry> entries, const Visitor& visit);

private:
    /// What the index leaves out.
    struct Rest {
        std::optional<std::uint32_t> detailOrStack;
        MaybeInt value;
        const Launch* launch = nullptr;
        const Transfer* transfer = nullptr;
    };
    struct Wanted {
        EventId id;
        /// Among the entries.
        std::uint32_t position;
    };

    void readRests(std::span<const IndexEntry> entries);
    void readRun(std::span<const Wanted> run, std::span<const IndexEntry> entries);
    Rest restInRow(EventKind kind);

    SessionReader& m_reader;
    Statement m_selectRun;
    std::vector<Wanted> m_wanted;
    /// By position.
    std::vector<Rest> m_rests;
    std::unordered_map<DetailId, Launch> m_launches;
    std::unordered_map<DetailId, Transfer> m_transfers;
};

} // namespace wg
