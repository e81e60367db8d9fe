#include "core/storage/session_writer.h"
#include "core/timeline/timeline_tree.h"
#include "tests/support/harness.h"

namespace wg::test {
namespace {

TEST(TimelineTree, SampledHelpersAndManyMetricsLeaveTheCudaProcessAndItsStreamsInView) {
    {
        SessionWriter writer("a.wgdb", {.scratchFolder = "."});
        const auto add = [&](EventKind kind, const std::string& name, const Track& track) {
            writer.add({.kind = kind,
                        .span = {1, 1},
                        .track = writer.track(track),
                        .name = writer.name(kind, name),
                        .value = 0});
        };
        const ProcessId shell = writer.addProcess({.pid = 1});
        const ProcessId program = writer.addProcess({.pid = 2});
        add(EventKind::CpuSample, "wait", {.process = shell, .thread = 1});
        const ProcessId worker = writer.addProcess({.pid = 3});
        add(EventKind::CpuSample, "decode", {.process = worker, .thread = 3});
        add(EventKind::CpuSample, "resize", {.process = worker, .thread = 3});
        add(EventKind::RuntimeCall, "cudaLaunchKernel", {.process = program, .thread = 2});
        add(EventKind::Kernel, "gemm", {.process = program, .device = 0, .stream = 7});
        for (int metric = 0; metric < 22; ++metric) {
            add(EventKind::Counter, std::to_string(metric), {.process = program, .device = 0});
        }
        writer.finish(ignoreProgress);
    }
    const auto session = loadSession("a.wgdb", "a.wgdb");
    const std::vector<TreeNode> nodes = buildTimelineTree(*session, false);
    std::vector<MaybeInt> pids;
    std::vector<bool> areProcessesOpen;
    for (const TreeNode& node : nodes) {
        if (node.kind == NodeKind::Process) {
            const Track& track = session->catalog.track(node.track);
            pids.push_back(session->catalog.process(track.process).pid);
            areProcessesOpen.push_back(node.startsExpanded);
        }
    }
    EXPECT_THAT(pids, testing::ElementsAre(2, 3, 1));
    EXPECT_EQ(areProcessesOpen, (std::vector{true, false, false}));
    const auto metrics = std::ranges::find(nodes, NodeKind::Counters, &TreeNode::kind);
    ASSERT_NE(metrics, nodes.end());
    EXPECT_EQ(metrics->children, 22U);
    EXPECT_LT(std::ranges::find(nodes, NodeKind::Streams, &TreeNode::kind), metrics);
}

} // namespace
} // namespace wg::test
