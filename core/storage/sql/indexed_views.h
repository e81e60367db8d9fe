#pragma once

#include "core/storage/sql/event_scan.h"

#include <deque>
#include <string>
#include <vector>

namespace wg::sql {

/// While it lives, temporary virtual tables that read the index stand in front of some event views, under their names.
/// They serve one statement, which must end first.
class IndexedViews {
public:
    IndexedViews(const Database& database, const Session& session, std::vector<EventView> views, const Tuning& tuning);
    IndexedViews(const IndexedViews&) = delete;
    ~IndexedViews();

    /// Puts the tables in place, and says whether SQLite's plan for the statement gains by them.
    bool offerFor(const std::string& statement);
    IndexTrial& trial() { return m_context.trial; }

private:
    friend struct IndexedTable;

    [[nodiscard]] bool gains(const std::string& statement);

    ScanContext m_context;
    std::vector<EventView> m_views;
    /// One for each plan that SQLite has asked about, by its number. A cursor cannot hold it, since a subquery gets a
    /// new cursor for each outer row.
    std::deque<EventScan> m_scans;
};

} // namespace wg::sql
