#pragma once

#include "core/storage/sql/event_selection.h"
#include "core/storage/sql/event_view.h"

#include <sqlite3.h>

#include <span>
#include <string>
#include <vector>

// Turns the terms of a WHERE clause into conditions on the index. Those may let more events through than the terms do,
// never fewer: SQLite tests each row again.
namespace wg::sql {

/// A column compared with an operand that is known only when a scan starts.
struct Constraint {
    Source column = Source::Id;
    /// One of SQLITE_INDEX_CONSTRAINT_*.
    int comparison = 0;
    /// The operand is the whole list of an IN.
    bool isList = false;

    [[nodiscard]] bool isEquality() const;
    [[nodiscard]] bool isOneValue() const { return isEquality() && !isList; }
    [[nodiscard]] bool boundsBelow() const;
    [[nodiscard]] bool boundsAbove() const;
    /// On time, correlation or name.
    [[nodiscard]] bool narrowsIndex() const;
};

struct NameTest {
    Source column = Source::Name;
    int comparison = 0;
    /// One pattern, or the choices.
    std::vector<std::string> operands;

    bool operator==(const NameTest&) const = default;
};

/// Narrows the times and correlations of `conditions`, or adds to `nameTests`. False, with nothing changed, if the
/// operand's type is not the column's, since then only SQLite knows how they compare.
bool applyConstraint(const Constraint& constraint, sqlite3_value* operand, EventConditions& conditions,
                     std::vector<NameTest>& nameTests);

/// By id, the names that may pass all the tests. Only those of these kinds are tested.
std::vector<bool> namesPassing(std::span<const NameTest> tests, KindSet kinds, const Catalog& catalog);

} // namespace wg::sql
