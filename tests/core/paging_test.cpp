// The analysis of sessions that are larger than memory, tried on small ones with tiny pages.
#include "core/analysis/paging/order_statistic.h"
#include "core/base/error.h"
#include "tests/support/harness.h"
#include "tests/support/paged_twin.h"
#include "tests/support/pretend_cuda.h"
#include "tests/support/properties.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <future>
#include <numeric>

namespace wg::test {
namespace {

using namespace bottlenecks;

constexpr PagingTuning kTinyPages{.pageBits = 2, .residentBytes = 0};

PagedArray<std::int64_t> countingUpTo(std::int64_t count, PagingTuning tuning) {
    PagedArray<std::int64_t> numbers(tuning);
    for (std::int64_t number = 0; number < count; ++number) {
        numbers.add(number);
    }
    return numbers;
}

TEST(PagedArray, BehavesAsAVector) {
    EXPECT_TRUE(rc::check([] {
        std::vector<std::int64_t> twin(pickBelow(std::size_t{40}));
        PagedArray<std::int64_t> paged(kTinyPages, twin.size());
        for (std::int64_t step = 1; step < 200; ++step) {
            const std::size_t at = pickBelow(twin.size() + 1);
            if (const int choice = pickBelow(40); choice == 0) {
                twin.resize(at);
                paged.truncate(at);
            } else if (choice == 1) {
                paged = PagedArray(paged);
            } else if (choice < 20 && at < twin.size()) {
                RC_ASSERT(std::exchange(paged[at], step) == std::exchange(twin[at], step));
            } else {
                twin.push_back(step);
                paged.add(step);
            }
        }
        RC_ASSERT(std::ranges::equal(paged, twin));
    }));
}

TEST(PagedArray, FindsAPartitionPointFromAnywhere) {
    const PagedArray<std::int64_t> numbers = countingUpTo(37, kTinyPages);
    for (std::int64_t wanted = 0; wanted <= 37; ++wanted) {
        for (std::size_t near = 0; near < 40; ++near) {
            EXPECT_EQ(numbers.partitionPoint(near, [&](std::int64_t each) { return each < wanted; }), wanted);
        }
    }
}

TEST(PagedArray, KeepsItsReferencesAndServesTwoThreads) {
    const PagedArray<std::int64_t> numbers = countingUpTo(1000, kTinyPages);
    const std::int64_t& seventh = numbers[7];
    const auto sum = [&] { return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{0}); };
    std::future<std::int64_t> other = std::async(std::launch::async, sum);
    EXPECT_EQ(sum(), 499'500);
    EXPECT_EQ(other.get(), 499'500);
    EXPECT_EQ(seventh, 7);
}

TEST(PagedArray, HoldsLittleInMemoryAndNamesNoFile) {
    constexpr std::size_t kCount = std::size_t{16} << 20U;
    const std::int64_t before = residentBytes();
    PagedArray<std::int64_t> numbers({}, kCount);
    for (std::size_t at = 0; at < kCount; at += 512) {
        numbers[at] = 1;
    }
    std::size_t sum = 0;
    for (std::size_t at = 0; at < kCount; at += 512) {
        sum += static_cast<std::size_t>(numbers[at]);
    }
    EXPECT_EQ(sum, kCount / 512);
    EXPECT_LT(residentBytes() - before, kCount * sizeof(std::int64_t) / 2);
    EXPECT_THAT(listing(fs::path(std::getenv("XDG_CACHE_HOME")) / "warpglass/imports"), testing::IsEmpty());
}

TEST(PagedArray, SaysSoWhenTheDiskIsFull) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{20'000, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    std::string message;
    try {
        countingUpTo(1000, kTinyPages);
    } catch (const Error& error) {
        message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(std::signal(SIGXFSZ, handler));
    EXPECT_THAT(message, testing::HasSubstr("Cannot write scratch data in"));
    EXPECT_THAT(message, testing::HasSubstr("XDG_CACHE_HOME"));
}

TEST(OrderStatistic, EqualsASort) {
    EXPECT_TRUE(rc::check([] {
        std::vector<std::int64_t> values(1 + pickBelow(std::size_t{30}));
        const std::int64_t limit = std::int64_t{1} << pickBelow(63);
        std::ranges::generate(values, [&] { return pickBelow(limit); });
        const std::size_t rank = pickBelow(values.size());
        const std::int64_t value = valueOfRank(values, rank);
        const auto thirdOf = [](std::int64_t each) { return static_cast<double>(each) / 3; };
        RC_ASSERT(valueOfRank(values | std::views::transform(thirdOf), rank) == thirdOf(value));
        std::ranges::sort(values);
        RC_ASSERT(value == values[rank]);
    }));
}

TEST(PagedAnalysis, OfAnySessionEqualsThatInMemory) {
    forRandomSessions([](const SampleSession&, SessionReader& reader) {
        RC_ASSERT(wholeTextOf(analysisWith(reader, kTinyGraph)) == wholeTextOf(analysisWith(reader, {})));
    });
}

SessionPtr recordNumberedSteps() {
    return recordProgram("run", [](PretendCuda& cuda) {
        for (int step = 0; step < 100; ++step) {
            cuda.range(fmt::format("step {}", step), [&] {
                cuda.range("load", [&] { cuda.host(900); });
                repeat(3, [&] { cuda.range("layer", [&] { cuda.launch("k", 200); }); });
                cuda.syncDevice();
            });
        }
    });
}

TEST(PagedAnalysis, GivesTheSameWhereItForgetsContexts) {
    SessionReader reader(recordNumberedSteps());
    const GraphTuning forgetful{.mostKnownContexts = 3};
    EXPECT_GT(buildGraph(reader, ignoreProgress, forgetful).contexts.size(),
              buildGraph(reader, ignoreProgress).contexts.size());
    EXPECT_EQ(wholeTextOf(analysisWith(reader, forgetful)), wholeTextOf(analysisWith(reader, {})));
}

TEST(PagedAnalysis, ForgetsOldGraphLaunchesAndStillKnowsEachKernelsLaunch) {
    SessionReader reader(recordProgram("run", [](PretendCuda& cuda) {
        repeat(100, [&] {
            repeat(3, [&] { cuda.launchGraph("k", 50, 4); });
            cuda.syncDevice();
        });
    }));
    EXPECT_EQ(wholeTextOf(analysisWith(reader, {.mostOpenLaunches = 8, .mostQueuedLaunches = 0})),
              wholeTextOf(analysisWith(reader, {})));
    EXPECT_GT(buildGraph(reader, ignoreProgress, {.mostOpenLaunches = 1, .mostQueuedLaunches = 0}).guesses.launches, 0);
}

TEST(PagedAnalysis, ReportsRisingProgressAndStopsWhereverItIsCancelled) {
    SessionReader reader(recordNumberedSteps());
    const Graph graph = buildGraph(reader, ignoreProgress, kTinyGraph);
    std::vector<double> shares;
    analyse(reader, graph, [&](Stage, double share) { shares.push_back(share); });
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_GE(shares.front(), kShareOfBuilding);
    EXPECT_LE(shares.back(), 1);
    for (const std::size_t calls : {std::size_t{0}, shares.size() / 20, shares.size() / 5}) {
        std::size_t made = 0;
        const Progress cancelling = [&](Stage, double) {
            if (made++ == calls) {
                throw Cancelled();
            }
        };
        EXPECT_THROW(analyse(reader, graph, cancelling), Cancelled);
    }
    EXPECT_EQ(wholeTextOf(analyse(reader, graph, ignoreProgress)), wholeTextOf(analysisWith(reader, {})));
}

} // namespace
} // namespace wg::test
