#include "core/storage/sql/scan_plan.h"

#include <algorithm>
#include <span>
#include <utility>

namespace wg::sql {
namespace {

/// SQLite takes each of the file's tables to have about this many rows, so estimates are on that scale at any size.
constexpr double kAssumedEvents = 1e6;

Source sourceAt(const EventView& view, int column) {
    return column < 0 ? Source::Id : view.columns[static_cast<std::size_t>(column)].source;
}

/// Very many events share each of its values.
constexpr bool selectsLittle(Source column) {
    return column == Source::Process || column == Source::Thread || column == Source::Device ||
           column == Source::Context || column == Source::Stream;
}

void takeConstraints(ScanPlan& plan, sqlite3_index_info& request) {
    const std::span offered(request.aConstraint, static_cast<std::size_t>(request.nConstraint));
    const auto take = [&](int number, const Constraint& constraint) {
        plan.constraints.push_back(constraint);
        request.aConstraintUsage[number].argvIndex = static_cast<int>(plan.constraints.size());
    };
    std::vector<std::pair<int, Constraint>> narrowing;
    for (int number = 0; const auto& term : offered) {
        const Constraint constraint{sourceAt(*plan.view, term.iColumn), term.op};
        if (term.usable != 0 && constraint.column == Source::Id && constraint.isEquality()) {
            plan.access = Access::Id;
            take(number, constraint);
            return;
        }
        if (term.usable != 0 && constraint.column == Source::Id &&
            (constraint.boundsBelow() || constraint.boundsAbove())) {
            plan.access = Access::IdRange;
        } else if (term.usable != 0 && constraint.narrowsIndex()) {
            narrowing.emplace_back(number, constraint);
        } else if (term.usable != 0 && constraint.isEquality() && !selectsLittle(constraint.column)) {
            sqlite3_value* constant = nullptr;
            plan.hasOtherJoinKey |= sqlite3_vtab_rhs_value(&request, number, &constant) != SQLITE_OK;
        }
        ++number;
    }
    for (auto& [number, constraint] : narrowing) {
        // A list is taken whole, so that its events come in the order of the plain view.
        constraint.isList = sqlite3_vtab_in(&request, number, 1) != 0;
        take(number, constraint);
    }
}

void takeOrder(ScanPlan& plan, sqlite3_index_info& request) {
    if (request.nOrderBy != 1 || plan.access == Access::Id) {
        return;
    }
    const Source column = sourceAt(*plan.view, request.aOrderBy->iColumn);
    const bool isDescending = request.aOrderBy->desc != 0;
    if (isName(column) || (column == Source::Start && !isDescending)) {
        plan.orderedBy = column;
        plan.isDescending = isDescending;
    }
    request.orderByConsumed = plan.orderedBy || (column == Source::Id && !isDescending) ? 1 : 0;
}

void estimate(const ScanPlan& plan, double viewShare, sqlite3_index_info& request) {
    constexpr double kByIdCost = 20;
    constexpr double kByCorrelationCost = 200;
    constexpr double kWindowShare = 1e-3;
    constexpr double kNameShare = 0.1;
    constexpr double kOpenRangeShare = 0.5;
    const auto has = [&](auto isWanted) { return std::ranges::any_of(plan.constraints, isWanted); };
    const bool isBoundBelow = has([](const Constraint& each) { return !isName(each.column) && each.boundsBelow(); });
    const bool isBoundAbove = has([](const Constraint& each) { return !isName(each.column) && each.boundsAbove(); });
    double cost = kAssumedEvents;
    if (isBoundBelow || isBoundAbove) {
        cost *= isBoundBelow && isBoundAbove ? kWindowShare : kOpenRangeShare;
    }
    double rows = cost * viewShare;
    if (has([](const Constraint& each) { return isName(each.column); })) {
        cost *= kOpenRangeShare;
        rows *= kNameShare;
    }
    if (has([](const Constraint& each) { return !isName(each.column) && each.isOneValue(); })) {
        cost = plan.access == Access::Id ? kByIdCost : kByCorrelationCost;
        rows = 1;
    }
    request.estimatedCost = cost;
    request.estimatedRows = static_cast<sqlite3_int64>(std::max(rows, 1.0));
}

} // namespace

ScanPlan planScan(const EventView& view, std::int64_t sessionEvents, bool mayReorder, sqlite3_index_info& request) {
    ScanPlan plan{.view = &view};
    takeConstraints(plan, request);
    if (mayReorder) {
        takeOrder(plan, request);
    }
    if (plan.access == Access::All && (plan.orderedBy || !plan.constraints.empty())) {
        const bool hasCorrelation = std::ranges::any_of(plan.constraints, [](const Constraint& each) {
            return each.column == Source::Correlation && each.isOneValue();
        });
        plan.access = hasCorrelation ? Access::Correlation : Access::Narrowed;
    }
    // The last bit stands for all further columns.
    constexpr std::size_t kLastBit = 63;
    for (std::size_t column = 0; column < view.columns.size(); ++column) {
        if ((request.colUsed >> std::min(column, kLastBit) & 1U) != 0 &&
            (plan.access == Access::Id || view.columns[column].source == Source::Row)) {
            plan.rowColumns.push_back(column);
        }
    }
    estimate(plan, shareOf(view.mostEvents, sessionEvents), request);
    return plan;
}

} // namespace wg::sql
