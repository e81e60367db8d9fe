#pragma once

#include "core/import/session/event_copier.h"

namespace wg {

/// Carries the counters and samples of one session into another.
class MeasurementCopier {
public:
    MeasurementCopier(const Database& database, const Catalog& catalog, SessionWriter& writer)
        : m_database(database), m_catalog(catalog), m_writer(writer) {}

    /// After the events. Of a cut session, only what belongs to the kernels that were copied.
    void copyWith(const EventCopier& events, bool isCut);
    /// In place of the events: they go to the writer's kernels of the same names, however those are spelt.
    void attach();

private:
    void copy(const std::function<std::optional<NameId>(NameId)>& newNameOf,
              const std::function<bool(Measurement&)>& adapt);

    const Database& m_database;
    const Catalog& m_catalog;
    SessionWriter& m_writer;
};

} // namespace wg
