#pragma once

#include "core/storage/sql/index_trial.h"
#include "core/storage/sql/native.h"
#include "core/storage/sql/scan_plan.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace wg::sql {

/// What all the scans of one statement share.
struct ScanContext {
    const Database& database;
    const Session& session;
    Tuning tuning;
    IndexTrial trial;
    bool hasLimit = false;
    /// Its rows depend on which events come first, so those must come in the order of the plain views.
    bool isDistinct = false;
    /// A plain scan may be over after a few rows.
    bool mayStopEarly = false;
    /// How the statement's loops find their events.
    std::vector<Access> loops;

    [[nodiscard]] bool has(Access access) const { return std::ranges::count(loops, access) > 0; }
};

/// One loop of a statement over an event view. In a join it is started once for each outer row.
class EventScan {
public:
    EventScan(ScanPlan plan, ScanContext& context);

    [[nodiscard]] const ScanPlan& plan() const { return m_plan; }
    void start(std::span<sqlite3_value* const> operands);
    void advance() {
        m_entry = m_selection ? m_selection->next() : nullptr;
        m_hasRow = false;
    }
    [[nodiscard]] bool atEnd() const { return m_entry == nullptr && !m_hasRow; }
    [[nodiscard]] std::int64_t id() const;
    void giveCell(std::size_t column, sqlite3_context* result);

private:
    [[nodiscard]] SelectionOrder selectionOrder() const;
    /// Returns whether the names changed.
    bool readConditions(std::span<sqlite3_value* const> operands);
    /// Ends the trial if the selection is so wide that the plain views are faster.
    void weighSelection();
    void chargeRepeat(bool hasNewWindow, bool hasNewNames);
    sqlite3_stmt* rowStatement();
    void readRow();

    ScanPlan m_plan;
    ScanContext& m_context;
    std::optional<EventSelection> m_selection;
    EventConditions m_conditions;
    std::vector<NameTest> m_nameTests;
    /// Of the view's events with those names.
    std::int64_t m_mostEvents;
    const IndexEntry* m_entry = nullptr;
    /// The id and the plan's `rowColumns` of one event, from the plain view.
    StatementHandle m_row{nullptr, sqlite3_finalize};
    /// By the view's column: its place in `m_row`, or 0.
    std::vector<int> m_rowPlaces;
    bool m_hasRow = false;
    bool m_hasStarted = false;
    /// What reading a row takes from the trial's budget.
    std::int64_t m_rowCost = 0;
};

} // namespace wg::sql
