#include "core/analysis/collectives/inquiry.h"

#include "core/base/progress.h"
#include "core/base/text.h"

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include <map>
#include <numeric>

namespace wg::collectives {

Focus focusOf(const Job& job, const std::optional<SpanSet>& chosen) {
    Focus focus{.spans = chosen.value_or(SpanSet::of({job.steady})), .name = "the chosen stretch"};
    if (!chosen) {
        focus.name = job.steps.empty() ? "the recording" : "the steady state";
    }
    // A profiler on a schedule leaves most of a run out.
    std::vector<TimeSpan> traced;
    for (const Rank& rank : job.ranks) {
        std::ranges::transform(rank.traces, std::back_inserter(traced), &Trace::span);
    }
    focus.spans = focus.spans.without(focus.spans.without(SpanSet::of(std::move(traced))));
    focus.ns = focus.spans.totalNs();
    return focus;
}

Inquiry::Inquiry(const Job& itsJob, const Focus& itsFocus) : job(itsJob), focus(itsFocus), replay(job, focus.spans) {
    boost::disjoint_sets_with_storage<> sets(job.ranks.size());
    for (const Collective& collective : job.collectives) {
        if (collective.isMatched() && focus.spans.touch({collective.lastArrivalNs, collective.lastArrivalNs})) {
            matched.push_back(&collective);
            for (const Member member : collective.members) {
                sets.union_set<std::size_t>(member.rank, collective.lastRank());
            }
        }
    }
    std::map<std::size_t, std::size_t> numberOfRoot;
    for (RankIndex rank = 0; rank < job.ranks.size(); ++rank) {
        m_setOfRank.push_back(
            numberOfRoot.try_emplace(sets.find_set<std::size_t>(rank), connected.size()).first->second);
        connected.resize(numberOfRoot.size());
        connected[m_setOfRank.back()].push_back(rank);
    }
}

std::vector<RankIndex> Inquiry::allRanks() const {
    std::vector<RankIndex> ranks(job.ranks.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
}

bool Inquiry::isWorthSaying(std::int64_t savingNs) const {
    return savingNs >= kLeastSavingNs && shareOf(savingNs, focus.ns) >= kLeastSavingShare;
}

std::string Inquiry::describe(std::int64_t ns) const {
    return fmt::format("{} ({} of {})", formatDuration(ns), formatShare(shareOf(ns, focus.ns)), focus.name);
}

std::vector<TimeSpan> Inquiry::spansToShow(ScratchVector<TimeSpan> spans) const {
    const std::int64_t bridgedNs = gapNsToBridge(spans.size(), job.wallNs);
    std::ranges::sort(spans, {}, &TimeSpan::startNs);
    SpanSet shown;
    std::ranges::for_each(spans, [&](TimeSpan span) { shown.add(span, bridgedNs); });
    return shown.spans();
}

Estimate Inquiry::estimateOf(std::int64_t savingNs) const {
    constexpr std::int64_t kSavingPerSpread = 25;
    return Estimate{savingNs, savingNs - savingNs / kSavingPerSpread, savingNs + savingNs / kSavingPerSpread}.cappedAt(
        focus.ns);
}

std::vector<Finding> findingsOf(const Job& job, const Focus& focus) {
    const Inquiry inquiry(job, focus);
    std::vector<Finding> all;
    for (const auto find : {findLateRanks, findSmallCollectives, findUnhiddenTransfers}) {
        std::ranges::move(find(inquiry), std::back_inserter(all));
    }
    std::ranges::stable_sort(all, std::greater(),
                             [](const Finding& each) { return std::pair(each.saving.lowNs, each.saving.ns); });
    return all;
}

} // namespace wg::collectives
