#include "core/storage/sql/event_scan.h"

#include <algorithm>
#include <numeric>

namespace wg::sql {
namespace {

// In the costs of `EventSelection`, as measured.
constexpr std::int64_t kRowCost = 100;
constexpr std::int64_t kCorrelationCost = 300;
constexpr std::int64_t kNameTestCost = 10;
/// What a plain view takes for each event of the session, and what it takes more than we do for each that it gives.
constexpr std::int64_t kPlainScanCost = 2;
constexpr std::int64_t kPlainRowCost = 3;
constexpr std::int64_t kPlainSortedRowCost = 15;
/// So few take less time than opening the session.
constexpr std::int64_t kFewCandidates = 32'768;

void giveInteger(sqlite3_context* result, MaybeInt value) {
    if (value) {
        sqlite3_result_int64(result, *value);
    } else {
        sqlite3_result_null(result);
    }
}

/// Bounded on both sides, and not by an equality.
bool isByWindow(const ScanPlan& plan) {
    bool isBoundBelow = false;
    bool isBoundAbove = false;
    for (const Constraint& constraint : plan.constraints) {
        if ((constraint.column == Source::Start || constraint.column == Source::End) && !constraint.isEquality()) {
            (constraint.boundsBelow() ? isBoundBelow : isBoundAbove) = true;
        }
    }
    return plan.access == Access::Narrowed && isBoundBelow && isBoundAbove;
}

} // namespace

EventScan::EventScan(ScanPlan plan, ScanContext& context)
    : m_plan(std::move(plan)), m_context(context), m_conditions{.kinds = m_plan.view->kinds},
      m_mostEvents(m_plan.view->mostEvents), m_rowPlaces(m_plan.view->columns.size()) {
    for (int place = 0; const std::size_t column : m_plan.rowColumns) {
        m_rowPlaces[column] = ++place;
    }
}

SelectionOrder EventScan::selectionOrder() const {
    if (!m_plan.orderedBy || !isName(*m_plan.orderedBy)) {
        return {.isByStart = m_plan.orderedBy.has_value()};
    }
    const std::vector<Name>& names = m_context.session.catalog.names;
    const auto textOf = [&, column = *m_plan.orderedBy](std::uint32_t id) -> const std::string& {
        return spellingOf(names[id], column);
    };
    std::vector<std::uint32_t> sorted(names.size());
    std::iota(sorted.begin(), sorted.end(), 0U);
    std::ranges::sort(sorted, {}, textOf);
    if (m_plan.isDescending) {
        std::ranges::reverse(sorted);
    }
    SelectionOrder order{.nameRanks = std::vector<std::uint32_t>(names.size())};
    for (std::size_t place = 1; place < sorted.size(); ++place) {
        const bool isSame = textOf(sorted[place]) == textOf(sorted[place - 1]);
        order.nameRanks[sorted[place]] = order.nameRanks[sorted[place - 1]] + (isSame ? 0 : 1);
    }
    return order;
}

bool EventScan::readConditions(std::span<sqlite3_value* const> operands) {
    m_conditions = {.kinds = m_conditions.kinds, .names = std::move(m_conditions.names)};
    std::vector<NameTest> nameTests;
    for (std::size_t number = 0; number < operands.size(); ++number) {
        m_context.trial.giveUpIf(
            !applyConstraint(m_plan.constraints[number], operands[number], m_conditions, nameTests));
    }
    if (nameTests == m_nameTests) {
        return false;
    }
    m_nameTests = std::move(nameTests);
    m_conditions.names = namesPassing(m_nameTests, m_conditions.kinds, m_context.session.catalog);
    if (m_plan.view->hasStatistics) {
        m_mostEvents = 0;
        for (const NameStats& stats : m_context.session.index.stats) {
            const bool isOfView = m_conditions.kinds[indexOf(m_context.session.catalog.name(stats.name).kind)];
            m_mostEvents += isOfView && m_conditions.names[indexOf(stats.name)] ? stats.calls : 0;
        }
    }
    return true;
}

void EventScan::weighSelection() {
    IndexTrial& trial = m_context.trial;
    const std::int64_t candidates = m_selection->candidates();
    std::int64_t events = std::min(candidates, m_mostEvents);
    if (!m_conditions.correlations.empty()) {
        events = std::min(events, std::ssize(m_conditions.correlations) * m_context.session.tracedProcessCount());
    }
    events = m_selection->knownCount().value_or(events);
    const std::int64_t plainCost = kFewCandidates + m_context.session.index.events * kPlainScanCost +
                                   events * (m_plan.orderedBy ? kPlainSortedRowCost : kPlainRowCost);
    const bool isByStart = m_plan.orderedBy == Source::Start;
    const std::int64_t passes = isByStart ? 1 : events / static_cast<std::int64_t>(m_context.tuning.heldEvents) + 1;
    const std::int64_t cost = passes * candidates + (m_plan.rowColumns.empty() ? 0 : events * kRowCost);
    if (isByStart && m_context.hasLimit) {
        // It may be over after a few rows. If not, that has to show early.
        m_rowCost = cost > plainCost ? 8 * kRowCost : 0;
        return;
    }
    trial.giveUpIf(cost > plainCost);
    // A join whose look-ups will be too many should not get as far as its first.
    trial.giveUpIf(m_context.has(Access::Correlation) && !trial.canAfford(candidates + events * kCorrelationCost));
    trial.giveUpIf(m_context.has(Access::Id) && !trial.canAfford(events * kRowCost));
}

void EventScan::chargeRepeat(bool hasNewWindow, bool hasNewNames) {
    const std::int64_t cost = m_selection->takeCost() + std::ssize(m_conditions.correlations) +
                              (hasNewNames ? std::ssize(m_conditions.names) * kNameTestCost : 0);
    // A join on a window of time costs the plain views a whole scan for each row. Any other they may index.
    if (!isByWindow(m_plan) || m_plan.hasOtherJoinKey || !hasNewWindow || hasNewNames) {
        m_rowCost = std::max(m_rowCost, kRowCost);
        m_context.trial.spend(cost);
        m_context.trial.giveUpIf(!m_context.trial.canAfford(m_selection->candidates()));
    }
}

void EventScan::start(std::span<sqlite3_value* const> operands) {
    const bool isRepeat = std::exchange(m_hasStarted, true);
    if (!isRepeat) {
        m_context.trial.noteStartedLoop();
    }
    if (m_plan.access == Access::Id) {
        m_context.trial.spend(isRepeat ? kRowCost : 0);
        sqlite3_bind_value(rowStatement(), 1, operands.front());
        readRow();
        return;
    }
    if (!m_selection) {
        m_selection.emplace(m_context.database, m_context.session, selectionOrder(), m_context.tuning.heldEvents);
    }
    const std::pair lastWindow(m_conditions.startNs, m_conditions.endNs);
    const bool hasNewNames = readConditions(operands);
    const bool isWeighed = m_context.tuning.weighsCosts && m_context.trial.isOpen();
    const bool mustBeFew = isWeighed && m_context.mayStopEarly && m_plan.orderedBy != Source::Start;
    m_context.trial.giveUpIf(!m_selection->start(m_conditions, mustBeFew ? kFewCandidates : Bounds().greatest));
    if (isRepeat) {
        chargeRepeat(lastWindow != std::pair(m_conditions.startNs, m_conditions.endNs), hasNewNames);
    }
    // A few are read before they are weighed, which gives their number.
    const bool areFew = m_selection->candidates() <= kFewCandidates;
    if (areFew) {
        advance();
    }
    if (isWeighed && m_plan.access != Access::Correlation) {
        weighSelection();
    }
    if (!areFew) {
        advance();
    }
}

sqlite3_stmt* EventScan::rowStatement() {
    if (!m_row) {
        std::string columns = "id";
        for (const std::size_t column : m_plan.rowColumns) {
            columns += fmt::format(", \"{}\"", m_plan.view->columns[column].name);
        }
        m_row =
            prepare(m_context.database, fmt::format("SELECT {} FROM main.{} WHERE id = ?", columns, m_plan.view->name));
    }
    sqlite3_reset(m_row.get());
    return m_row.get();
}

void EventScan::readRow() {
    const int code = sqlite3_step(m_row.get());
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        m_context.database.throwFailure(code);
    }
    m_hasRow = code == SQLITE_ROW;
}

std::int64_t EventScan::id() const {
    return m_entry != nullptr ? static_cast<std::int64_t>(m_entry->id) : sqlite3_column_int64(m_row.get(), 0);
}

void EventScan::giveCell(std::size_t column, sqlite3_context* result) {
    if (const int place = m_rowPlaces[column]; place > 0) {
        if (!m_hasRow) {
            m_context.trial.spend(m_rowCost);
            sqlite3_bind_int64(rowStatement(), 1, id());
            readRow();
        }
        if (!m_hasRow) {
            throwDamagedIndex();
        }
        sqlite3_result_value(result, sqlite3_column_value(m_row.get(), place));
        return;
    }
    // A look-up by id has only the columns that the statement uses.
    if (m_entry == nullptr) {
        return;
    }
    const Catalog& catalog = m_context.session.catalog;
    const IndexEntry& entry = *m_entry;
    switch (const Source source = m_plan.view->columns[column].source) {
    case Source::Name:
    case Source::ShortName:
    case Source::MangledName: {
        const std::string& text = spellingOf(catalog.name(entry.name), source);
        sqlite3_result_text64(result, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
        break;
    }
    case Source::Id: giveInteger(result, id()); break;
    case Source::Start: giveInteger(result, entry.span.startNs); break;
    case Source::End: giveInteger(result, entry.span.endNs); break;
    case Source::Duration: giveInteger(result, entry.span.durationNs()); break;
    case Source::Correlation: giveInteger(result, entry.correlation == 0 ? MaybeInt() : entry.correlation); break;
    case Source::Process: giveInteger(result, catalog.process(catalog.track(entry.track).process).key); break;
    case Source::Thread: giveInteger(result, catalog.track(entry.track).thread); break;
    case Source::Device: giveInteger(result, catalog.track(entry.track).device); break;
    case Source::Context: giveInteger(result, catalog.track(entry.track).context); break;
    case Source::Stream: giveInteger(result, catalog.track(entry.track).stream); break;
    case Source::Row: break;
    }
}

} // namespace wg::sql
