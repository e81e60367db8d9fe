#include "core/storage/sql/constraints.h"

#include "core/storage/sql/sql_tokens.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace wg::sql {
namespace {

/// SQLite limits the length of a pattern in SQL, since matching recurses, but not in its C functions.
constexpr std::size_t kLongestPatternBytes = 1000;

/// Visits all but NULL, which is equal to nothing. False as soon as `visit` is.
template <typename Visitor>
bool forEachValue(const Constraint& constraint, sqlite3_value* operand, Visitor visit) {
    const auto visitUnlessNull = [&](sqlite3_value* value) {
        return sqlite3_value_type(value) == SQLITE_NULL || visit(value);
    };
    if (!constraint.isList) {
        return visitUnlessNull(operand);
    }
    sqlite3_value* value = nullptr;
    int code = sqlite3_vtab_in_first(operand, &value);
    while (code == SQLITE_OK && visitUnlessNull(value)) {
        code = sqlite3_vtab_in_next(operand, &value);
    }
    return code == SQLITE_DONE;
}

/// A real is rounded down.
std::optional<std::int64_t> wholeNumberOf(sqlite3_value* value) {
    constexpr auto kBeyondAll = static_cast<double>(kMaxSessionNs);
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return sqlite3_value_int64(value);
    case SQLITE_FLOAT:
        return static_cast<std::int64_t>(std::clamp(std::floor(sqlite3_value_double(value)), -kBeyondAll, kBeyondAll));
    default: return std::nullopt;
    }
}

bool applyToNumbers(const Constraint& constraint, sqlite3_value* operand, EventConditions& conditions) {
    const bool isListed = constraint.isList && constraint.column == Source::Correlation;
    std::vector<std::int64_t> listed;
    // Holds nothing.
    Bounds values{Bounds().greatest, Bounds().least};
    const bool areNumbers = forEachValue(constraint, operand, [&](sqlite3_value* value) {
        const std::optional<std::int64_t> number = wholeNumberOf(value);
        if (number) {
            values = {std::min(values.least, *number), std::max(values.greatest, *number)};
        }
        if (number && isListed) {
            listed.push_back(*number);
        }
        return number.has_value();
    });
    if (!areNumbers) {
        return false;
    }
    Bounds* bounds = constraint.column == Source::Start ? &conditions.startNs : &conditions.endNs;
    if (constraint.column == Source::Correlation) {
        bounds = &conditions.correlation;
        // The index has 0 for NULL.
        bounds->narrow({.least = 1});
    }
    bounds->narrow({constraint.boundsBelow() ? values.least : Bounds().least,
                    constraint.boundsAbove() ? values.greatest : Bounds().greatest});
    if (isListed) {
        std::ranges::sort(listed);
        conditions.correlations = std::move(listed);
    }
    return true;
}

/// Texts that any of SQLite's collations takes as equal have the same form here.
std::string collated(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    return lowerCase(text.substr(0, text.find_last_not_of(' ') + 1));
}

bool applyToNames(const Constraint& constraint, sqlite3_value* operand, std::vector<NameTest>& nameTests) {
    NameTest test{constraint.column, constraint.comparison, {}};
    const bool areTexts = forEachValue(constraint, operand, [&](sqlite3_value* value) {
        const auto* text = sqlite3_value_type(value) == SQLITE_TEXT
                               ? reinterpret_cast<const char*>(sqlite3_value_text(value))
                               : nullptr;
        if (text == nullptr) {
            return false;
        }
        test.operands.push_back(constraint.isEquality() ? collated(text) : text);
        return constraint.isEquality() || test.operands.back().size() <= kLongestPatternBytes;
    });
    if (areTexts) {
        std::ranges::sort(test.operands);
        nameTests.push_back(std::move(test));
    }
    return areTexts;
}

bool passes(const Name& name, const NameTest& test) {
    const std::string& text = spellingOf(name, test.column);
    if (test.comparison == SQLITE_INDEX_CONSTRAINT_EQ || test.operands.empty()) {
        return std::ranges::binary_search(test.operands, collated(text));
    }
    const char* pattern = test.operands.front().c_str();
    return (test.comparison == SQLITE_INDEX_CONSTRAINT_LIKE ? sqlite3_strlike(pattern, text.c_str(), 0)
                                                            : sqlite3_strglob(pattern, text.c_str())) == 0;
}

} // namespace

bool Constraint::isEquality() const {
    return comparison == SQLITE_INDEX_CONSTRAINT_EQ;
}

bool Constraint::boundsBelow() const {
    return isEquality() || comparison == SQLITE_INDEX_CONSTRAINT_GT || comparison == SQLITE_INDEX_CONSTRAINT_GE;
}

bool Constraint::boundsAbove() const {
    return isEquality() || comparison == SQLITE_INDEX_CONSTRAINT_LT || comparison == SQLITE_INDEX_CONSTRAINT_LE;
}

bool Constraint::narrowsIndex() const {
    if (isName(column)) {
        return isEquality() || comparison == SQLITE_INDEX_CONSTRAINT_LIKE || comparison == SQLITE_INDEX_CONSTRAINT_GLOB;
    }
    return (column == Source::Start || column == Source::End || column == Source::Correlation) &&
           (boundsBelow() || boundsAbove());
}

bool applyConstraint(const Constraint& constraint, sqlite3_value* operand, EventConditions& conditions,
                     std::vector<NameTest>& nameTests) {
    return isName(constraint.column) ? applyToNames(constraint, operand, nameTests)
                                     : applyToNumbers(constraint, operand, conditions);
}

std::vector<bool> namesPassing(std::span<const NameTest> tests, KindSet kinds, const Catalog& catalog) {
    // Open ranges bear the names of ranges.
    if (kinds[indexOf(EventKind::OpenRange)]) {
        kinds.set(indexOf(EventKind::Range));
    }
    std::vector<bool> names;
    names.reserve(catalog.names.size());
    for (const Name& name : catalog.names) {
        names.push_back(!kinds[indexOf(name.kind)] ||
                        std::ranges::all_of(tests, [&](const NameTest& test) { return passes(name, test); }));
    }
    return names;
}

} // namespace wg::sql
