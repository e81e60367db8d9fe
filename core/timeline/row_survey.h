#pragma once

#include "core/storage/session.h"

#include <map>

namespace wg {

/// What a lane or a row holds within a stretch, to about a 256th of that.
struct RowUse {
    std::int64_t events = 0;
    std::int64_t busyNs = 0;
    std::int64_t longestNs = 0;
    NameId longest{};
    /// In events of the name that is looked for.
    std::int64_t namedNs = 0;
};

/// Tells what rows hold within a stretch. It reads two or three tiles of a lane, however many events there are.
class RowSurvey {
public:
    /// If it `isSeries`, `sought` stands for all names that differ from it only in a running number.
    RowSurvey(SessionReader& reader, TimeSpan stretch, std::optional<NameId> sought, bool isSeries)
        : m_reader(reader), m_stretch(stretch), m_sought(sought), m_isSeries(isSeries) {}

    /// Of very many lanes, only the first.
    const std::vector<RowUse>& lanesOf(RowId id);
    /// Leaves the longest event unknown.
    RowUse totalOf(RowId id);
    /// Of the stretch. Above 1 where lanes overlap.
    double busyShareOf(RowId id) { return shareOf(totalOf(id).busyNs, m_stretch.durationNs()); }

private:
    RowUse read(LaneId lane);
    [[nodiscard]] bool isSought(NameId name) const;

    SessionReader& m_reader;
    TimeSpan m_stretch;
    std::optional<NameId> m_sought;
    bool m_isSeries;
    std::map<RowId, std::vector<RowUse>> m_rows;
};

} // namespace wg
