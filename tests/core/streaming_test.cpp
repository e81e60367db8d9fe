// What reads or writes a session a piece at a time, against twins that hold all of it.
#include "core/analysis/host/idle_times.h"
#include "core/analysis/operators/census_ahead.h"
#include "core/base/json.h"
#include "core/output/export/chrome_arguments.h"
#include "core/output/export/nesting_lanes.h"
#include "core/storage/event_list.h"
#include "tests/support/properties.h"

namespace wg::test {
namespace {

TEST(Streaming, RowsReadInBatchesAreThoseReadOneByOne) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const KindSet kinds = *rc::gen::arbitrary<bool>() ? KindSet().set() : KindSet(pickBelow(1U << kEventKindCount));
        std::vector<StoredEvent> expected = sample.inTimeOrder();
        std::erase_if(expected, [&](const StoredEvent& event) { return !kinds[indexOf(event.kind)]; });
        std::size_t listed = 0;
        EventList(reader, {kinds}).forEach(ignoreProgress, [&](const EventRow& row) {
            const StoredEvent event = reader.events().event(expected.at(listed++).id);
            RC_ASSERT((row.id == event.id && static_cast<const Event&>(row) == event));
            RC_ASSERT((row.launch == reader.events().launch(event) && row.transfer == reader.events().transfer(event)));
            return true;
        });
        RC_ASSERT(listed == expected.size());
    });
}

TEST(Streaming, ASpanGetsTheFirstLaneInWhichItNests) {
    EXPECT_TRUE(rc::check([] {
        NestingLanes lanes;
        std::vector<std::vector<TimeSpan>> byLane;
        const std::int64_t longestNs = 1 + pickBelow(std::int64_t{300});
        std::int64_t startNs = 0;
        for (int left = pickBelow(200); left > 0; --left) {
            startNs += pickBelow(4);
            const TimeSpan span{startNs, startNs + pickBelow(longestNs)};
            const auto crosses = [&](TimeSpan other) { return other.endNs > span.startNs && other.endNs < span.endNs; };
            const auto lane = static_cast<std::size_t>(
                std::ranges::find_if(byLane, [&](const auto& spans) { return std::ranges::none_of(spans, crosses); }) -
                byLane.begin());
            byLane.resize(std::max(byLane.size(), lane + 1));
            byLane[lane].push_back(span);
            RC_ASSERT(lanes.add(span) == lane);
        }
    }));
}

TEST(Streaming, ArgumentsAreSpeltAsTheJsonLibrarySpellsThem) {
    ChromeArguments writer;
    EXPECT_TRUE(rc::check([&](std::int64_t integer, double real, bool isWhole) {
        const std::string text = *rc::gen::element<std::string>("", "a b", "q\"\\", "\n\x7f", "\xff", "µs");
        real = isWhole ? std::round(real) : real;
        Arguments arguments;
        arguments.add("integer", integer);
        arguments.add(text, std::string_view(text));
        arguments.add("real", real);
        arguments.add("list", JsonText{"[1,2]"});
        arguments.add("none", {});
        TextBuffer out;
        out.add('{');
        writer.write(arguments, out);
        out.add('}');
        RC_ASSERT(std::string(out.text()) ==
                  dump({{"integer", integer}, {text, text}, {"real", real}, {"list", {1, 2}}, {"none", nullptr}}, -1));
    }));
}

TEST(Streaming, ACensusThatLooksAheadCountsAsOneOfTheWholeRun) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const auto processOf = [&](const IndexEntry& entry) {
            return sample.session->catalog.track(entry.track).process;
        };
        const EventFilter launches{kindsWhere([](EventKind kind) { return isApiCall(kind) || isGpuWork(kind); })};
        LaunchCensus whole;
        forEachAllowed(reader, launches,
                       [&](const IndexEntry& entry, std::int64_t) { whole.add(processOf(entry), entry); });
        operators::CensusAhead ahead(reader, 1 + pickBelow(8U));
        forEachAllowed(reader, launches, [&](const IndexEntry& entry, std::int64_t position) {
            if (entry.correlation != 0) {
                const std::uint32_t expected = whole.take(LaunchCensus::keyOf(processOf(entry), entry.correlation));
                const std::uint32_t counted = ahead.take(entry, position);
                RC_ASSERT(counted == expected);
            }
        });
    });
}

TEST(Streaming, IdleTimeByStretchesIsThatOfTheWholeRun) {
    forRandomSessions([](const SampleSession& sample, SessionReader& reader) {
        const Session& session = *sample.session;
        const auto pickNs = [&] {
            const TimeSpan span = sample.events[pickBelow(sample.events.size())].span;
            return *rc::gen::element(span.startNs, span.endNs, span.endNs + 1, pickBelow(session.index.wallNs + 2));
        };
        const auto pickSpan = [&] {
            const auto [startNs, endNs] = std::minmax({pickNs(), pickNs()});
            return TimeSpan{startNs, endNs};
        };
        const SpanSet part = SpanSet::of({pickSpan(), pickSpan(), pickSpan()});
        std::vector<RowId> gpus;
        std::vector<TimeSpan> gaps;
        for (std::uint32_t id = 0; const Row& row : session.index.rows) {
            if (const auto gpu = static_cast<RowId>(id++); row.kind == RowKind::DeviceBusy) {
                gpus.push_back(gpu);
                std::vector<TimeSpan> notIdle;
                reader.forEachBar(gpu, [&](const Bar& bar) { notIdle.push_back(bar.span); });
                std::ranges::transform(session.untracedOf(session.catalog.track(row.track).process),
                                       std::back_inserter(notIdle), &UntracedSpan::span);
                std::ranges::copy(part.without(SpanSet::of(notIdle)).spans(), std::back_inserter(gaps));
            }
        }
        RC_PRE(!gpus.empty());
        const SpanSet idle = SpanSet::of(gaps);
        host::IdleClock clock(reader, part, gpus, 1 + pickBelow(std::size_t{4}));
        for (int turn = 0; turn < 30; ++turn) {
            const TimeSpan span = pickSpan();
            RC_ASSERT(clock.overlapNs(span) == idle.overlapNs(span));
            RC_ASSERT(clock.holds(span.startNs) == idle.touch({span.startNs, span.startNs}));
        }
    });
}

} // namespace
} // namespace wg::test
