// Lists that move to scratch files, and the jobs that are made of them.
#include "core/analysis/collectives/activity_reader.h"
#include "core/analysis/collectives/alignment.h"
#include "core/analysis/collectives/digest_reader.h"
#include "core/analysis/paging/event_map.h"
#include "core/analysis/paging/paged_memory.h"
#include "core/base/error.h"
#include "core/output/report/collectives_report.h"
#include "tests/support/paged_twin.h"
#include "tests/support/properties.h"
#include "tests/support/simulated_job.h"
#include <utility>

#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

namespace wg::test {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20U;

std::ptrdiff_t mappedScratchFiles() {
    std::ifstream maps("/proc/self/maps");
    std::ptrdiff_t count = 0;
    for (std::string line; std::getline(maps, line);) {
        count += line.find("/.scratch-") != std::string::npos && line.ends_with("(deleted)") ? 1 : 0;
    }
    return count;
}

/// While it lives, every large list is in a file.
ScratchVector<char> takeTheHeap() {
    ScratchVector<char> all;
    all.reserve(32 * kMiB);
    return all;
}

SessionPtr openJob(const SimulatedJob& job) {
    return collectives::openWithClocks({job.write()}, collectives::Clocks::Aligned, ignoreProgress);
}

TEST(ScratchVector, LeavesMemoryAndKeepsItsValues) {
    constexpr std::size_t kCount = 32 * kMiB;
    const std::int64_t before = residentBytes();
    {
        const ScratchVector<std::int64_t> numbers(kCount, 3);
        EXPECT_EQ(mappedScratchFiles(), 1);
        EXPECT_THAT(listing(fs::path(std::getenv("XDG_CACHE_HOME")) / "warpglass/imports"), testing::IsEmpty());
        const auto isMostlyResident = [&] {
            return std::cmp_greater(residentBytes() - before, kCount * sizeof(std::int64_t) / 2);
        };
        for (int turn = 0; turn < 3000 && isMostlyResident(); ++turn) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        EXPECT_FALSE(isMostlyResident());
        EXPECT_EQ(numbers.front() + numbers[kCount / 2] + numbers.back(), 9);
    }
    EXPECT_EQ(mappedScratchFiles(), 0);
}

TEST(ScratchVector, SaysSoWhenTheDiskIsFull) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small{kMiB, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_THAT([] { return ScratchVector<char>(40 * kMiB); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("XDG_CACHE_HOME can name a folder with more room")));
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(std::signal(SIGXFSZ, handler));
}

TEST(ScratchVector, SortsAsAStableSortDoes) {
    EXPECT_TRUE(rc::check([] {
        using Pair = std::pair<int, int>;
        ScratchVector<Pair> pairs(pickBelow(std::size_t{60}));
        std::ranges::generate(pairs, [] { return Pair(pickBelow(5), pickBelow(100)); });
        std::vector<Pair> twin(pairs.begin(), pairs.end());
        sortStably(pairs, &Pair::first);
        std::ranges::stable_sort(twin, {}, &Pair::first);
        RC_ASSERT(std::ranges::equal(pairs, twin));
        sortStably(pairs, &Pair::second, std::greater());
        std::ranges::stable_sort(twin, std::greater(), &Pair::second);
        RC_ASSERT(std::ranges::equal(pairs, twin));
    }));
}

TEST(EventMap, EqualsAMap) {
    EXPECT_TRUE(rc::check([] {
        EventMap<int> map;
        std::map<int, std::optional<int>> twin;
        for (int value = pickBelow(30); value > 0; --value) {
            const int event = pickBelow(20);
            map.add(static_cast<EventId>(event), value);
            twin[event] = value;
        }
        map.sort();
        for (int event = 0; event <= 20; ++event) {
            RC_ASSERT(map.find(static_cast<EventId>(event)) == twin[event]);
        }
    }));
}

TEST(JobInScratchFiles, GivesTheSameReportAndCanBeCancelled) {
    SimulatedJob simulated(3);
    simulated.ranks[2].skewUs = 5000;
    runSteps(simulated, 1500, 1);
    SessionReader reader(openJob(simulated));
    const auto reportOf = [](const collectives::Job& job) {
        std::ostringstream out;
        writeCollectives(out, job, std::nullopt, ReportFormat::Json, 0);
        return out.str();
    };
    const std::string inMemory = reportOf(collectives::jobOf(reader, ignoreProgress));
    EXPECT_THAT(inMemory, testing::HasSubstr("straggler"));

    const ScratchVector<char> heap = takeTheHeap();
    const collectives::Job job = collectives::jobOf(reader, ignoreProgress);
    EXPECT_GT(mappedScratchFiles(), 3);
    EXPECT_EQ(reportOf(job), inMemory);

    const auto cancel = [](Stage, double) { throw Cancelled(); };
    EXPECT_THROW(
        collectives::jobOf({collectives::digestOf(reader, ignoreProgress)}, collectives::Clocks::Aligned, cancel),
        Cancelled);
}

TEST(JobInScratchFiles, ForgetsTheLaunchOfEachCollective) {
    SimulatedJob simulated(1);
    simulated.add(0, "user_annotation", "train", false, -10, 1e7, "");
    for (int step = 0; step < 20'000; ++step) {
        simulated.collective({0}, 10);
    }
    SessionReader reader(openJob(simulated));
    collectives::Digest digest = collectives::outlineOf(reader, ignoreProgress);
    // The first reading fills SQLite's cache.
    collectives::Digest first = digest;
    readActivities(reader, first.ranks, ignoreProgress);
    std::vector<std::size_t> heapBytes;
    readActivities(reader, digest.ranks, [&](Stage, double) { heapBytes.push_back(mallinfo2().uordblks); });
    ASSERT_GE(heapBytes.size(), 2);
    EXPECT_LT(heapBytes.back(), heapBytes.front() + kMiB / 4);
}

} // namespace
} // namespace wg::test
