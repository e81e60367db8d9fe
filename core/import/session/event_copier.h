#pragma once

#include "core/import/session/copied_events.h"
#include "core/storage/session_writer.h"
#include "core/storage/tables/migration.h"

namespace wg {

/// Carries events into another session, with all that belongs to them. Names, details and stacks come along only when
/// they are used, so that a cut session holds nothing of what was left out.
class EventCopier {
public:
    /// `tracks` are the writer's ids of the catalog's, and `originsNs` where each one's time 0 goes on its clock.
    EventCopier(const MigratedDatabase& database, const Catalog& catalog, SessionWriter& writer,
                std::vector<TrackId> tracks, std::vector<std::int64_t> originsNs);

    /// Those in the range, wholly or partly, and the links among them.
    void copy(std::optional<TimeSpan> range, const Progress& progress);

    [[nodiscard]] const CopiedEvents& copied() const { return m_copied; }
    /// Empty if no event of that name was copied.
    [[nodiscard]] std::optional<NameId> copyOf(NameId name) const { return m_names[indexOf(name)]; }

private:
    void copyEvent(const StoredEvent& stored);
    StackId copyStack(StackId stack);

    const MigratedDatabase& m_database;
    const Catalog& m_catalog;
    SessionWriter& m_writer;
    std::vector<TrackId> m_tracks;
    std::vector<std::int64_t> m_originsNs;
    EventTableReader m_events;
    ArgumentTableReader m_arguments;
    StackTableReader m_stacks;
    std::vector<std::optional<NameId>> m_names;
    std::unordered_map<StackId, StackId> m_stackCopies;
    CopiedEvents m_copied;
    Arguments m_eventArguments;
};

} // namespace wg
