#pragma once

#include "core/analysis/compare/sides.h"

namespace wg {

/// One name over the runs of a side. It points into the `Sides`.
struct SideName {
    /// By run; null where that run lacks it.
    std::vector<const NameProfile*> runs;

    /// The first run that has it.
    [[nodiscard]] std::size_t firstRun() const {
        return static_cast<std::size_t>(std::ranges::find_if(runs, std::identity()) - runs.begin());
    }
    [[nodiscard]] const NameProfile& first() const { return *runs[firstRun()]; }
};

struct Match {
    /// One is empty for something added or removed.
    Both<std::optional<SideName>> sides;
    /// Whether two different kernels stand for each other, rather than one kernel that both sides have.
    bool isPaired = false;

    /// The new side's if it has one.
    [[nodiscard]] const NameProfile& shown() const { return (sides[kNext] ? sides[kNext] : sides[kBase])->first(); }
};

/// What the user says of which kernel is which. A kernel goes by its full, short or bare name.
struct Pairing {
    std::vector<Both<std::string>> pairs;
    /// Kernels that are not to be matched with any.
    std::vector<std::string> unpaired;
    bool takesSuggestions = false;

    /// These two take full names, and undo whatever was said of those kernels before.
    void pair(const Both<std::string>& names);
    void unpair(const Match& match);
};

/// A removed kernel and an added one that look like the same.
struct Suggestion {
    Both<const NameProfile*> kernels{};
    std::string reason;
};

struct Matching {
    std::vector<Match> matches;
    std::vector<Suggestion> suggestions;
};

/// Throws `Error` for a name that is no kernel of its side, or several.
Matching matchNames(const Sides& sides, const Pairing& pairing);

/// Whether `text` is its full, short or bare name.
bool answersTo(const NameProfile& name, std::string_view text);

} // namespace wg
