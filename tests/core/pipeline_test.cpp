// The parts that keep an import's memory bounded.
#include "core/base/handoff.h"
#include "core/import/chrome/flow_linker.h"
#include "tests/support/harness.h"

#include <numeric>

namespace wg::test {
namespace {

TEST(Handoff, GivesEveryBatchOnceAndInOrder) {
    std::vector<int> sent(5000);
    std::iota(sent.begin(), sent.end(), 0);
    for (const std::size_t underWay : {1U, 2U, 16U}) {
        std::vector<int> taken;
        Handoff<std::vector<int>> batches(
            [&](const std::vector<int>& batch) { taken.insert(taken.end(), batch.begin(), batch.end()); }, underWay);
        for (const int number : sent) {
            batches.filling().push_back(number);
            if (number % 7 == 0) {
                batches.send();
            }
        }
        batches.flush();
        EXPECT_EQ(taken, sent) << underWay;
    }
}

TEST(Handoff, StopsAtAFailureAndPassesItOn) {
    int taken = 0;
    Handoff<std::vector<int>> batches(
        [&](const std::vector<int>& /*batch*/) {
            if (++taken == 3) {
                throw Error("The disk is full.");
            }
        },
        4);
    const auto sendMany = [&] {
        for (int batch = 0; batch < 100; ++batch) {
            batches.send();
        }
    };
    EXPECT_THROW(sendMany(), Error);
    EXPECT_THROW(batches.flush(), Error);
    EXPECT_EQ(taken, 3);
}

TEST(FlowLinker, LinksAFlowThatIsLongerThanItsMemory) {
    constexpr std::uint32_t kSteps = 300'000;
    SessionWriter writer("a.wgdb", {.scratchFolder = "."});
    FlowLinker linker("points", writer);
    const std::uint32_t kind = linker.numberOfKind("job");
    // Last step first, so that the runs must be merged.
    for (std::uint32_t step = kSteps; step-- > 0;) {
        linker.add({.flow = 1,
                    .phase = step == 0 ? FlowPhase::Start : FlowPhase::Step,
                    .timeNs = step,
                    .kind = kind,
                    .event = static_cast<EventId>(step)});
    }
    linker.add({.flow = 2, .phase = FlowPhase::End, .kind = kind, .event = EventId{}});
    EXPECT_EQ(linker.finish(), 1);
    EXPECT_EQ(writer.database().scalar("SELECT count(*) FROM wg_links"), kSteps - 1);
    EXPECT_EQ(writer.database().scalar("SELECT count(*) FROM wg_links WHERE to_event != from_event + 1"), 0);
}

} // namespace
} // namespace wg::test
