#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// Carries the counters and samples of one session into another.
class MeasurementCopier {
public:
    MeasurementCopier(const Database& database, const Catalog& catalog, SessionWriter& writer);

    /// Call it just before the writer is given an event of this session.
    void noteCopied(const StoredEvent& event);
    /// After the events. Of a cut session, only what belongs to the kernels that were copied.
    void copyWithEvents(bool isCut);
    /// In place of the events: they go to the writer's kernels of the same names, however those are spelt.
    void attach();

private:
    void copy(const std::function<std::optional<NameId>(NameId)>& newNameOf,
              const std::function<bool(Measurement&)>& adapt);

    const Database& m_database;
    const Catalog& m_catalog;
    SessionWriter& m_writer;
    /// Of the measured events.
    std::unordered_map<EventId, std::optional<EventId>> m_newIds;
    std::vector<bool> m_isCopiedName;
};

} // namespace wg
