#include "core/output/report/collectives_report.h"

#include "core/analysis/collectives/inquiry.h"
#include "core/analysis/collectives/rank_times.h"
#include "core/analysis/collectives/wording.h"
#include "core/base/text.h"
#include "core/output/report/finding_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace wg {
namespace {

using collectives::Collective;
using collectives::CollectiveList;
using collectives::Job;
using collectives::RankTimes;

constexpr std::size_t kPrintedJobRows = 10;
constexpr std::size_t kJobIndent = 2;

Cell bandwidthCell(std::optional<double> bytesPerS) {
    return bytesPerS ? Cell(collectives::formatBandwidth(*bytesPerS)) : Cell();
}

/// The collectives of one group, operation and size.
struct CollectiveKind {
    const Collective* first = nullptr;
    std::int64_t calls = 0;
    MaybeInt waitNs;
    MaybeInt transferNs;
    std::int64_t totalNs = 0;
    ScratchVector<double> bandwidths;
};

/// Those with the most time first.
std::vector<CollectiveKind> kindsOf(const CollectiveList& list) {
    std::map<std::tuple<std::uint32_t, CollectiveOp, MaybeInt>, CollectiveKind> byKey;
    for (const Collective* each : list) {
        CollectiveKind& kind =
            byKey.try_emplace({each->group, each->op, each->bytes}, CollectiveKind{each}).first->second;
        ++kind.calls;
        kind.totalNs = saturatingAdd(kind.totalNs, each->span().durationNs());
        if (each->isMatched()) {
            kind.waitNs = saturatingAdd(kind.waitNs.value_or(0), each->waitNs());
            kind.transferNs = saturatingAdd(kind.transferNs.value_or(0), each->transferNs());
        }
        if (each->busBytesPerS) {
            kind.bandwidths.push_back(*each->busBytesPerS);
        }
    }
    std::vector<CollectiveKind> kinds;
    for (auto& [key, kind] : byKey) {
        std::ranges::sort(kind.bandwidths);
        kinds.push_back(std::move(kind));
    }
    std::ranges::stable_sort(kinds, std::greater(), &CollectiveKind::totalNs);
    return kinds;
}

table::Columns<CollectiveKind> kindColumns(const Job& job) {
    using table::Quantity;
    using Kind = CollectiveKind;
    return {
        {.title = "Collective", .value = [](const Kind& kind) { return titleOf(kind.first->op); }},
        {.title = "Size", .quantity = Quantity::Bytes, .value = [](const Kind& kind) { return kind.first->bytes; }},
        {.title = "Calls", .quantity = Quantity::Count, .value = &Kind::calls},
        {.title = "Time", .quantity = Quantity::Duration, .value = &Kind::totalNs},
        {.title = "Wait", .quantity = Quantity::Duration, .value = &Kind::waitNs},
        {.title = "Transfer", .quantity = Quantity::Duration, .value = &Kind::transferNs},
        {.title = "Bus bandwidth",
         .quantity = Quantity::Number,
         .value =
             [](const Kind& kind) {
                 return kind.bandwidths.empty() ? Cell() : bandwidthCell(kind.bandwidths[kind.bandwidths.size() / 2]);
             }},
        {.title = "Group", .value = [&job](const Kind& kind) { return job.groups[kind.first->group].name; }},
    };
}

table::Columns<RankTimes> rankColumns(const Job& job) {
    using table::Quantity;
    const bool hasHosts =
        std::ranges::any_of(job.ranks, [](const collectives::Rank& rank) { return !rank.host.empty(); });
    const bool wasAligned = std::ranges::any_of(job.ranks, &collectives::Rank::clockOffsetNs);
    return {
        {.key = "rank",
         .title = "Rank",
         .quantity = Quantity::Number,
         .value = [&job](const RankTimes& each) { return job.numbers[each.rank]; },
         .shown = [&job](const RankTimes& each) { return rankTitle(job, each.rank); }},
        {.key = "collectives", .title = "Collectives", .quantity = Quantity::Count, .value = &RankTimes::collectives},
        {.key = "times_last", .title = "Arrived last", .quantity = Quantity::Count, .value = &RankTimes::timesLast},
        {.key = "late_ns", .title = "Kept others waiting", .quantity = Quantity::Duration, .value = &RankTimes::lateNs},
        {.key = "wait_ns", .title = "Waited", .quantity = Quantity::Duration, .value = &RankTimes::waitNs},
        {.key = "transfer_ns", .title = "Transfer", .quantity = Quantity::Duration, .value = &RankTimes::transferNs},
        {.key = "clock_offset_ns",
         .title = wasAligned ? "Clock ahead by" : "",
         .quantity = Quantity::Duration,
         .value = [&job](const RankTimes& each) { return job.ranks[each.rank].clockOffsetNs; }},
        {.key = "unmatched",
         .title = job.unmatched.empty() ? "" : "Unmatched",
         .quantity = Quantity::Count,
         .value = &RankTimes::unmatched},
        {.key = "host",
         .title = hasHosts ? "Machine" : "",
         .value = [&job](const RankTimes& each) { return table::textOrNull(job.ranks[each.rank].host); }},
        {.key = "pid",
         .quantity = Quantity::Number,
         .value = [&job](const RankTimes& each) { return job.ranks[each.rank].pid; }},
        {.key = "device",
         .quantity = Quantity::Number,
         .value = [&job](const RankTimes& each) { return job.ranks[each.rank].device; }},
    };
}

/// They stay in time order.
CollectiveList withLongestWaits(CollectiveList list, std::size_t maxRows) {
    if (maxRows > 0 && list.size() > maxRows) {
        sortStably(
            list, [](const Collective* each) { return std::pair(each->heldNs, each->span().durationNs()); },
            std::greater());
        list.resize(maxRows);
        sortStably(list, &Collective::firstArrivalNs);
    }
    return list;
}

std::vector<RankTimes> latestOf(std::vector<RankTimes> ranks, std::size_t maxRows) {
    if (maxRows > 0) {
        std::ranges::stable_sort(ranks, std::greater(), &RankTimes::lateNs);
        ranks.resize(std::min(ranks.size(), maxRows));
    }
    return ranks;
}

void writeJobPage(table::TextPage page, const Job& job, const SpanSet& part, const collectives::Focus& focus,
                  std::size_t maxRows) {
    const CollectiveList list = collectivesIn(job, part);
    page.facts({{.label = "Session", .text = job.title},
                {.label = "Job", .text = describeJob(job)},
                {.label = "Groups", .text = describeGroups(job)},
                {.label = "Clocks", .text = describeClocks(job)}},
               {.labelWidth = 8});
    const bool isMatched = std::ranges::any_of(list, &Collective::isMatched);
    if (const std::vector<Finding> findings = findingsOf(job, focus); !findings.empty()) {
        writeFindings(page, findings, focus.ns, focus.name);
    } else if (isMatched) {
        page.paragraph(fmt::format("No finding would save 1% of {}.", focus.name));
    }
    writeRanks(page, job, part, maxRows);
    if (const std::vector<CollectiveKind> kinds = kindsOf(list); !kinds.empty()) {
        page.heading("Collectives, timed from the first rank's arrival to their end");
        page.rows(kindColumns(job), table::topRows(kinds, maxRows), {.indent = kJobIndent});
        page.more(kinds.size() - table::topRows(kinds, maxRows).size(), kJobIndent);
    }
    if (isMatched) {
        page.heading("The longest waits");
        page.rows(collectiveColumns(job), withLongestWaits(list, maxRows), {.indent = kJobIndent});
    }
}

} // namespace

table::Columns<const Collective*> collectiveColumns(const Job& job) {
    using table::Quantity;
    using Listed = const Collective*;
    const auto ifMatched = [](auto get) {
        return [get](Listed each) { return each->isMatched() ? table::toCell(std::invoke(get, each)) : Cell(); };
    };
    const auto numbersOf = [&job](Listed each) {
        std::vector<std::int64_t> numbers;
        std::ranges::transform(each->members, std::back_inserter(numbers),
                               [&job](collectives::Member member) { return job.numbers[member.rank]; });
        std::ranges::sort(numbers);
        return fmt::format("[{}]", fmt::join(numbers, ","));
    };
    return {
        {.key = "start_ns",
         .title = "Start (s)",
         .quantity = Quantity::Time,
         .value = [](Listed each) { return each->firstArrivalNs; }},
        {.key = "end_ns", .quantity = Quantity::Time, .value = [](Listed each) { return each->endNs; }},
        {.key = "name", .title = "Collective", .value = [](Listed each) { return titleOf(each->op); }},
        {.key = "last_rank",
         .title = "Last to arrive",
         .quantity = Quantity::Number,
         .value = ifMatched([&job](Listed each) { return job.numbers[each->lastRank()]; }),
         .shown = ifMatched([&job](Listed each) { return rankTitle(job, each->lastRank()); })},
        {.key = "wait_ns", .title = "Wait", .quantity = Quantity::Duration, .value = ifMatched(&Collective::waitNs)},
        {.key = "transfer_ns",
         .title = "Transfer",
         .quantity = Quantity::Duration,
         .value = ifMatched(&Collective::transferNs)},
        {.key = "bytes",
         .title = "Size",
         .quantity = Quantity::Bytes,
         .value = [](Listed each) { return each->bytes; }},
        {.key = "bus_bytes_per_s",
         .title = "Bus bandwidth",
         .quantity = Quantity::Number,
         .value = [](Listed each) { return each->busBytesPerS; },
         .shown = [](Listed each) { return bandwidthCell(each->busBytesPerS); }},
        {.key = "ranks", .quantity = Quantity::List, .value = numbersOf},
        {.key = "sequence",
         .title = "Sequence",
         .quantity = Quantity::Number,
         .value = [](Listed each) { return each->sequence; }},
        {.key = "group", .title = "Group", .value = [&job](Listed each) { return job.groups[each->group].name; }},
    };
}

void writeRanks(table::TextPage& page, const Job& job, const SpanSet& part, std::size_t maxRows) {
    if (job.ranks.size() > 1) {
        const std::vector<RankTimes> ranks = latestOf(rankTimesOf(job, part), maxRows);
        const bool isWhole = part.touch({0, 0}) && part.totalNs() >= job.wallNs;
        page.heading(
            fmt::format("Ranks, by how long the others wait for them{}", isWhole ? " in the whole recording" : ""));
        page.rows(rankColumns(job), ranks, {.indent = kJobIndent});
        page.more(job.ranks.size() - ranks.size(), kJobIndent);
    }
}

void writeCollectives(std::ostream& out, const Job& job, const std::optional<SpanSet>& chosen, ReportFormat format,
                      std::size_t maxRows) {
    const SpanSet part = chosen.value_or(SpanSet::of({{0, kMaxSessionNs}}));
    const collectives::Focus focus = focusOf(job, chosen);
    if (isForPeople(format)) {
        writeJobPage({out, format}, job, part, focus, maxRows > 0 ? maxRows : kPrintedJobRows);
        return;
    }
    Json fields;
    if (format == ReportFormat::Json) {
        const std::vector<RankTimes> ranks = rankTimesOf(job, part);
        std::int64_t unmatched = 0;
        std::ranges::for_each(ranks, [&unmatched](const RankTimes& each) { unmatched += each.unmatched; });
        fields = {{"title", job.title},
                  {"simulated", job.isSimulated},
                  {"warnings", job.warnings},
                  {"clocks", describeClocks(job)},
                  {"steps", job.steps.size()},
                  {"steady_steps",
                   std::ranges::count_if(job.steps, [&job](TimeSpan step) { return step.touches(job.steady); })},
                  {"unmatched", unmatched},
                  {"findings", table::jsonRows(findingColumns(focus.ns), findingsOf(job, focus))},
                  {"ranks", table::jsonRows(rankColumns(job), latestOf(ranks, maxRows))}};
    }
    table::write(out, format, collectiveColumns(job), withLongestWaits(collectivesIn(job, part), maxRows),
                 {.jsonFields = std::move(fields), .jsonKey = "collectives"});
}

} // namespace wg
