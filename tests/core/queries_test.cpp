// Lists, searches and range totals against a naive scan of the same events.
#include "core/analysis/summary/range_summary.h"
#include "core/storage/event_list.h"
#include "core/timeline/match_columns.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

namespace wg::test {
namespace {

/// Its ends lie on or beside those of events, where mistakes are.
TimeSpan pickRange(const SampleSession& sample) {
    const auto pickTime = [&] {
        const TimeSpan span = sample.events[pickBelow(sample.events.size())].span;
        return (pickBelow(2) == 0 ? span.startNs : span.endNs) + pickBelow(3) / 2;
    };
    const std::int64_t a = pickTime();
    const std::int64_t b = pickTime();
    return {std::min(a, b), std::max(a, b) + (a == b ? 1 : 0)};
}

std::vector<bool> pickNames(const SampleSession& sample) {
    std::vector<bool> names(sample.session->catalog.names.size());
    for (int count = pickBelow(3); count > 0; --count) {
        names[pickBelow(names.size())] = true;
    }
    return names;
}

bool liesIn(const Event& event, TimeSpan range) {
    const TimeSpan span = event.span;
    return span.durationNs() == 0 ? span.startNs >= range.startNs && span.startNs < range.endNs
                                  : std::max(span.startNs, range.startNs) < std::min(span.endNs, range.endNs);
}

TEST(Queries, ListsEqualAFilterAndASort) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const Catalog& catalog = sample.session->catalog;
        for (int round = 0; round < 4; ++round) {
            const EventQuery wanted{pickBelow(2) == 0 ? KindSet().set() : KindSet(pickBelow(1U << kEventKindCount)),
                                    std::array{"", "", "KERNEL", "0"}.at(pickBelow(4)),
                                    {},
                                    static_cast<EventOrder>(pickBelow(10) % 7 * pickBelow(2)),
                                    pickBelow(2) == 0,
                                    pickBelow(2) == 0 ? std::optional(pickRange(sample)) : std::nullopt};
            std::vector<StoredEvent> expected = sample.inTimeOrder();
            std::erase_if(expected, [&](const StoredEvent& event) {
                return !wanted.kinds[indexOf(event.kind)] ||
                       !containsIgnoringCase(catalog.name(event.name).full, wanted.text) ||
                       (wanted.range && !liesIn(event, *wanted.range));
            });
            std::ranges::stable_sort(expected, {}, [&](const StoredEvent& event) {
                const auto only = [&]<typename Value>(EventOrder order, const Value& value) {
                    return wanted.order == order ? value : Value();
                };
                return std::tuple(only(EventOrder::Duration, event.span.durationNs()),
                                  only(EventOrder::Name, catalog.name(event.name).brief),
                                  only(EventOrder::Kind, event.kind),
                                  only(EventOrder::Place, catalog.track(event.track)),
                                  only(EventOrder::Size, hasAmount(event.kind) ? *event.value : 0),
                                  only(EventOrder::Correlation, event.correlation));
            });
            if (wanted.isDescending) {
                std::ranges::reverse(expected);
            }
            EventList list(reader, wanted, 20 + pickBelow(100));
            RC_ASSERT(list.size() == std::ssize(expected));
            for (std::int64_t position = 0; const StoredEvent& event : expected) {
                RC_ASSERT(list.at(position++).id == event.id);
            }
            for (int probe = 0; probe < 5; ++probe) {
                const StoredEvent& event = sample.events[pickBelow(sample.events.size())];
                const auto found = std::ranges::find(expected, event.id, &StoredEvent::id);
                RC_ASSERT(list.positionOf(event) == (found == expected.end() ? MaybeInt() : found - expected.begin()));
            }
        }
    });
}

TEST(Queries, RangeStatisticsEqualAScan) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const TimeSpan range = pickRange(sample);
        std::map<NameId, std::vector<StoredEvent>> byName;
        for (const StoredEvent& event : sample.events) {
            if (summaryGroupOf(event.kind) && liesIn(event, range)) {
                byName[event.name].push_back(event);
            }
        }
        const RangeSummary quick = summariseRange(reader, range);
        const RangeSummary whole = withSpread(reader, quick);
        std::size_t rows = 0;
        for (const std::vector<SummaryRow>& group : quick.summary.groups) {
            rows += group.size();
        }
        RC_ASSERT(rows == byName.size());
        for (const auto& entry : byName) {
            std::vector<std::int64_t> durations;
            std::int64_t insideNs = 0;
            std::int64_t bytes = 0;
            for (const StoredEvent& event : entry.second) {
                durations.push_back(event.span.durationNs());
                insideNs += std::min(event.span.endNs, range.endNs) - std::max(event.span.startNs, range.startNs);
                bytes += hasAmount(event.kind) ? *event.value : 0;
            }
            std::ranges::sort(durations);
            const auto meanNs =
                std::accumulate(durations.begin(), durations.end(), 0.0) / static_cast<double>(durations.size());
            for (const SummaryRow* row : {quick.summary.find(entry.first), whole.summary.find(entry.first)}) {
                RC_ASSERT(std::tuple(row->calls, row->totalNs, row->bytes, row->meanNs()) ==
                          std::tuple(std::ssize(durations), insideNs, bytes, meanNs));
            }
            const SummaryRow& row = *whole.summary.find(entry.first);
            RC_ASSERT(row.minNs == durations.front() && row.maxNs == durations.back());
            RC_ASSERT(row.medianNs * 2 ==
                      static_cast<double>(durations[(durations.size() - 1) / 2] + durations[durations.size() / 2]));
        }
        for (const auto& device : quick.deviceBusyNs) {
            std::int64_t busyNs = 0;
            reader.forEachBar(device.first, [&](const Bar& bar) { busyNs += bar.span.overlapNs(range); });
            RC_ASSERT(device.second == busyNs);
        }
    });
}

TEST(Queries, SearchesEqualAScan) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const EventFilter filter{.names = pickNames(sample)};
        const std::vector<StoredEvent> sorted = sample.inTimeOrder();
        const auto matches = [&](const StoredEvent& event) { return filter.names[indexOf(event.name)]; };
        const auto idOf = [](const std::optional<IndexEntry>& entry) {
            return entry ? std::optional(entry->id) : std::nullopt;
        };
        RC_ASSERT(countAllowed(reader, filter) == std::ranges::count_if(sorted, matches));
        for (int round = 0; round < 10; ++round) {
            const std::int64_t position = pickBelow(std::ssize(sorted) + 1);
            const auto later = std::find_if(sorted.begin() + position, sorted.end(), matches);
            const auto earlier = std::find_if(sorted.rend() - position, sorted.rend(), matches);
            RC_ASSERT(idOf(findAllowed(reader, filter, position, Direction::Later)) ==
                      (later == sorted.end() ? std::nullopt : std::optional(later->id)));
            RC_ASSERT(idOf(findAllowed(reader, filter, position, Direction::Earlier)) ==
                      (earlier == sorted.rend() ? std::nullopt : std::optional(earlier->id)));
        }

        Viewport viewport(sample.session->index.wallNs, 60);
        viewport.show(pickRange(sample));
        std::vector<std::int64_t> expected;
        for (const StoredEvent& event : sorted) {
            if (matches(event) && event.span.startNs >= viewport.span().startNs &&
                event.span.startNs < viewport.span().endNs &&
                (expected.empty() || viewport.columnOf(event.span.startNs) != viewport.columnOf(expected.back()))) {
                expected.push_back(event.span.startNs);
            }
        }
        RC_ASSERT(matchTimes(reader, {.names = filter.names}, viewport) == expected);
    });
}

} // namespace
} // namespace wg::test
