#include "core/analysis/compare/matching.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/kernel_names.h"

#include <fmt/format.h>

#include <set>

namespace wg {
namespace {

/// Only the largest removed and added kernels are held against each other.
constexpr std::size_t kMostCandidates = 200;
constexpr double kLeastLikeness = 0.6;

using Key = std::tuple<SummaryGroup, bool, std::string_view>;

std::map<Key, SideName> namesOf(const std::vector<RunProfile>& runs) {
    std::map<Key, SideName> names;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const NameProfile& name : runs[run].names) {
            SideName& entry = names[{*summaryGroupOf(name.kind), name.kind == EventKind::Kernel, name.full}];
            entry.runs.resize(runs.size());
            entry.runs[run] = &name;
        }
    }
    return names;
}

using LetterPairs = std::set<std::string_view>;

LetterPairs letterPairsOf(std::string_view text) {
    LetterPairs pairs;
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
        pairs.insert(text.substr(at, 2));
    }
    return pairs;
}

/// Dice's coefficient, from 0 to 1.
double likenessOf(const LetterPairs& a, const LetterPairs& b) {
    const auto shared = std::ranges::count_if(a, [&](std::string_view pair) { return b.contains(pair); });
    return shareOf(2 * shared, std::ssize(a) + std::ssize(b));
}

/// Takes kernels out of two pools as they find their partners.
class KernelMatcher {
public:
    KernelMatcher(Both<std::vector<SideName>> pools, std::vector<Match>& matches)
        : m_pools(std::move(pools)), m_matches(matches) {
        for (std::vector<SideName>& pool : m_pools) {
            std::ranges::stable_sort(pool, std::greater(),
                                     [](const SideName& name) { return name.first().totalNs.value; });
        }
    }

    void pair(const Both<std::string>& names) { join({find(kBase, names[kBase]), find(kNext, names[kNext])}, true); }

    void unpair(const std::string& name) {
        bool isFound = false;
        for (const std::size_t side : {kBase, kNext}) {
            for (SideName& kernel : m_pools[side]) {
                if (!kernel.runs.empty() && answersTo(kernel.first(), name)) {
                    m_matches.emplace_back().sides[side] = std::exchange(kernel, {});
                    isFound = true;
                }
            }
        }
        if (!isFound) {
            throw Error("Neither side has a kernel named '{}' to unpair.", name);
        }
    }

    void matchByName() {
        Both<std::vector<std::string_view>> names;
        for (const std::size_t side : {kBase, kNext}) {
            for (const SideName& kernel : m_pools[side]) {
                names[side].push_back(kernel.runs.empty() ? std::string_view() : kernel.first().full);
            }
        }
        for (std::size_t base = 0;
             const std::optional<std::size_t> next : matchKernelNames(names[kBase], names[kNext])) {
            if (next) {
                join({base, *next}, false);
            }
            ++base;
        }
    }

    /// A counter file of one kernel was made to be held against another such file.
    void pairIfLone() {
        if (std::ranges::all_of(m_pools, [](const auto& pool) { return pool.size() == 1 && !pool[0].runs.empty(); })) {
            join({0, 0}, true);
        }
    }

    std::vector<Suggestion> suggest(bool takesThem) {
        const Both<std::vector<Candidate>> candidates{candidatesOf(kBase), candidatesOf(kNext)};
        std::multimap<double, std::pair<Both<std::size_t>, Suggestion>, std::greater<>> ranked;
        for (const Candidate& base : candidates[kBase]) {
            for (const Candidate& next : candidates[kNext]) {
                const bool hasSameCalls = base.kernel->calls == next.kernel->calls;
                const double likeness = likenessOf(base.bareLetters, next.bareLetters) + (hasSameCalls ? 0.3 : 0);
                // The last one left on each side, launched as often, is the same kernel whatever its name.
                const bool isLastLeft = hasSameCalls && candidates[kBase].size() + candidates[kNext].size() == 2;
                if (likeness >= kLeastLikeness || isLastLeft) {
                    std::string reason = "the same function with other arguments";
                    if (base.bare != next.bare) {
                        reason = likeness < kLeastLikeness ? "the only other kernel" : "a similar name";
                    }
                    ranked.emplace(likeness + likenessOf(base.fullLetters, next.fullLetters) / 4,
                                   std::pair(Both<std::size_t>{base.position, next.position},
                                             Suggestion{{base.kernel, next.kernel},
                                                        reason + (hasSameCalls ? ", launched as often" : "")}));
                }
            }
        }
        std::vector<Suggestion> suggestions;
        std::set<const NameProfile*> taken;
        for (const auto& [likeness, entry] : ranked) {
            const auto& [positions, suggestion] = entry;
            if (!taken.contains(suggestion.kernels[kBase]) && !taken.contains(suggestion.kernels[kNext])) {
                taken.insert(suggestion.kernels.begin(), suggestion.kernels.end());
                takesThem ? join(positions, true) : suggestions.push_back(suggestion);
            }
        }
        return suggestions;
    }

    void leaveTheRestAlone() {
        for (const std::size_t side : {kBase, kNext}) {
            for (SideName& kernel : m_pools[side]) {
                if (!kernel.runs.empty()) {
                    m_matches.emplace_back().sides[side] = std::move(kernel);
                }
            }
        }
    }

private:
    struct Candidate {
        std::size_t position = 0;
        const NameProfile* kernel = nullptr;
        std::string_view bare;
        LetterPairs bareLetters;
        LetterPairs fullLetters;
    };

    [[nodiscard]] std::vector<Candidate> candidatesOf(std::size_t side) const {
        std::vector<Candidate> candidates;
        for (std::size_t position = 0; position < m_pools[side].size() && candidates.size() < kMostCandidates;
             ++position) {
            if (const SideName& kernel = m_pools[side][position]; !kernel.runs.empty()) {
                const std::string_view bare = bareKernelName(kernel.first().full);
                candidates.push_back(
                    {position, &kernel.first(), bare, letterPairsOf(bare), letterPairsOf(kernel.first().full)});
            }
        }
        return candidates;
    }

    [[nodiscard]] std::size_t find(std::size_t side, const std::string& name) const {
        std::vector<std::size_t> found;
        std::vector<std::string> labels;
        for (std::size_t position = 0; const SideName& kernel : m_pools[side]) {
            if (!kernel.runs.empty()) {
                if (kernel.first().full == name || kernel.first().brief == name) {
                    return position;
                }
                labels.push_back(kernel.first().brief);
                if (answersTo(kernel.first(), name)) {
                    found.push_back(position);
                }
            }
            ++position;
        }
        if (found.size() != 1) {
            throw Error("The {} side has {} named '{}' to pair.{}", side == kBase ? "base" : "new",
                        found.empty() ? "no kernel" : "several kernels", name,
                        labels.empty() ? ""
                                       : fmt::format(" The nearest: {}.", fmt::join(nearestWords(name, labels), "; ")));
        }
        return found.front();
    }

    void join(Both<std::size_t> positions, bool isPaired) {
        m_matches.push_back(
            {{std::exchange(m_pools[kBase][positions[kBase]], {}), std::exchange(m_pools[kNext][positions[kNext]], {})},
             isPaired});
    }

    /// One that has been taken has no runs.
    Both<std::vector<SideName>> m_pools;
    std::vector<Match>& m_matches;
};

} // namespace

void Pairing::pair(const Both<std::string>& names) {
    std::erase_if(unpaired, [&](const std::string& name) { return name == names[kBase] || name == names[kNext]; });
    pairs.push_back(names);
}

void Pairing::unpair(const Match& match) {
    const Both<std::string> names{match.sides[kBase]->first().full, match.sides[kNext]->first().full};
    if (std::erase(pairs, names) == 0 || names[kBase] == names[kNext]) {
        unpaired.push_back(names[kBase]);
    }
}

bool answersTo(const NameProfile& name, std::string_view text) {
    return name.full == text || name.brief == text ||
           (name.kind == EventKind::Kernel && name.full.find(text) != std::string::npos &&
            bareKernelName(name.full) == text);
}

Matching matchNames(const Sides& sides, const Pairing& pairing) {
    Both<std::vector<SideName>> kernels;
    std::map<Key, Match> others;
    for (const std::size_t side : {kBase, kNext}) {
        for (auto& [key, name] : namesOf(sides.runs[side])) {
            if (name.first().kind == EventKind::Kernel) {
                kernels[side].push_back(std::move(name));
            } else {
                others[key].sides[side] = std::move(name);
            }
        }
    }
    Matching matching;
    KernelMatcher matcher(std::move(kernels), matching.matches);
    std::ranges::for_each(pairing.pairs, [&](const Both<std::string>& names) { matcher.pair(names); });
    std::ranges::for_each(pairing.unpaired, [&](const std::string& name) { matcher.unpair(name); });
    matcher.matchByName();
    if (std::ranges::none_of(sides.runs, [](const auto& runs) { return runs.front().session->hasTimeline(); })) {
        matcher.pairIfLone();
    }
    matching.suggestions = matcher.suggest(pairing.takesSuggestions);
    matcher.leaveTheRestAlone();
    for (auto& [key, match] : others) {
        matching.matches.push_back(std::move(match));
    }
    return matching;
}

} // namespace wg
