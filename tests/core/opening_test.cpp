// What the timeline opens on, as plain values.
#include "core/model/short_labels.h"
#include "core/storage/session_writer.h"
#include "core/timeline/idle_columns.h"
#include "core/timeline/opening_stretch.h"
#include "core/timeline/row_plan.h"
#include "core/timeline/useful_rows.h"
#include "tests/support/harness.h"

#include <utility>
#include <vector>

namespace wg::test {
namespace {

using bottlenecks::Iteration;

TEST(ShortLabels, KeepThePartThatTellsANameApart) {
    for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
             {"enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", "DataLoader"},
             {"Optimizer.step#SGD.step", "SGD.step"},
             {"ProfilerStep#12", "Step#12"},
             {"autograd::engine::evaluate_function: torch::autograd::AccumulateGrad", "AccumulateGrad"},
             {"torch/nn/modules/linear.py(114): forward", "forward"},
             {"preprocess (video.py:129)", "preprocess"},
             {"<built-in method addmm of type object at 0x7f00>", "addmm"},
             {"nn.Module: Linear_3", "Linear_3"},
             {"{'mod': 'Tensor', 'op': 'add', 'args': []}", "add"},
             {"## backward ##", "backward"},
             {"cudaStreamSynchronize", "StreamSynchronize"},
             {"ncclDevKernel_AllReduce_Sum_f32", "AllReduce_Sum_f32"},
             {"fill<at::Half>", "fill<at::Half>"},
             {"cutlass_gemm", "cutlass_gemm"},
             {"layer 3: forward", "layer 3: forward"},
             {"aten::", "aten::"},
             {"", ""}}) {
        EXPECT_EQ(labelForms(name).front(), name);
        EXPECT_EQ(labelForms(name).back(), expected);
    }
}

TEST(ShortLabels, LoseNoMoreThanTheyMustAndSplitNoCharacter) {
    const std::string loader = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";
    EXPECT_EQ(shortLabel(loader, 100), loader);
    EXPECT_EQ(shortLabel(loader, 30), "enumerate(DataLoader)");
    EXPECT_EQ(shortLabel(loader, 10), "DataLoader");
    EXPECT_EQ(shortLabel("äöüäöüäöü", 6), "äöü…öü");
    EXPECT_EQ(shortLabel(loader, 1), "…");
    EXPECT_EQ(shortLabel(loader, 0), "");
}

/// Six iterations of about 1,000 ns, of which the fifth is slow.
class OpeningStretch : public testing::Test {
protected:
    OpeningStretch() {
        std::int64_t ns = 500;
        for (const std::int64_t durationNs : {1000, 1040, 1000, 960, 3000, 1000}) {
            const auto kind = durationNs > 2000 ? Iteration::Kind::Outlier : Iteration::Kind::Usual;
            analysis.iterations.listed.push_back({analysis.iterations.count++, {ns, ns + durationNs}, kind});
            ns += durationNs;
        }
        analysis.iterations.medianNs = 1000;
        analysis.focus = {.kind = bottlenecks::Focus::Kind::Steady, .span = {500, ns}};
        analysis.devices.emplace_back();
        session.index.wallNs = 20'000;
        session.index.rows.push_back({.kind = RowKind::Compute, .bars = 600});
    }
    [[nodiscard]] TimeSpan iteration(std::size_t number) const { return analysis.iterations.listed.at(number).span; }
    [[nodiscard]] TimeSpan withFindingAt(std::vector<TimeSpan> spans) {
        analysis.findings = {{.spans = std::move(spans)}};
        return openingStretch(session, analysis);
    }
    [[nodiscard]] std::int64_t beside(TimeSpan view, Direction direction) const {
        const Iteration* found = iterationBeside(analysis.iterations.listed, view, direction);
        return found != nullptr ? found->number : -1;
    }

    Session session;
    bottlenecks::Analysis analysis;
};

TEST_F(OpeningStretch, IsATypicalIterationThatHasTheFirstFinding) {
    EXPECT_EQ(openingStretch(session, analysis), iteration(2));
    EXPECT_EQ(withFindingAt({analysis.focus.span}), iteration(2));
    EXPECT_EQ(withFindingAt({{1600, 1700}}), iteration(1));
    EXPECT_EQ(withFindingAt({{2600, 2601}, {5000, 7000}}), iteration(4));
    EXPECT_EQ(withFindingAt({{15'000, 15'100}}).overlapNs({15'000, 15'100}), 100);
}

TEST_F(OpeningStretch, IsAFewSimpleIterationsOrWithNoLoopAllOfTheFocus) {
    session.index.rows.front().bars = 12;
    EXPECT_EQ(openingStretch(session, analysis), iteration(1).united(iteration(3)));
    analysis.focus.kind = bottlenecks::Focus::Kind::Work;
    EXPECT_EQ(openingStretch(session, analysis), analysis.focus.span);
}

TEST_F(OpeningStretch, StepsToANeighbourFromAnyView) {
    EXPECT_EQ(beside(iteration(2), Direction::Later), 3);
    EXPECT_EQ(beside(iteration(2), Direction::Earlier), 1);
    EXPECT_EQ(beside({2600, 2610}, Direction::Later), 3);
    EXPECT_EQ(beside(iteration(0), Direction::Earlier), -1);
    EXPECT_EQ(beside(iteration(5), Direction::Later), -1);
    EXPECT_EQ(beside({0, 20'000}, Direction::Later), 0);
    EXPECT_EQ(beside({0, 20'000}, Direction::Earlier), 5);
    EXPECT_EQ(beside({0, 100}, Direction::Later), 0);
    EXPECT_EQ(beside({15'000, 16'000}, Direction::Earlier), 5);
    EXPECT_EQ(iterationBeside({}, {0, 100}, Direction::Later), nullptr);
}

TEST(MergedGaps, AreNotDrawnWhereTheGpuIsBusy) {
    const bottlenecks::Gap merged{.isSeveral = true};
    const bottlenecks::Gap single;
    std::vector<IdleColumn> columns{{&merged, 0.5}, {&merged, 0.5}, {&merged, 0.5}, {&single, 0.5}};
    sharpenMergedGaps(columns, std::vector<PixelColumn>{{.fill = 1}, {.fill = 0.75F}, {}, {}});
    EXPECT_EQ(columns[0].gap, nullptr);
    EXPECT_EQ(columns[1].idleShare, 0.25);
    EXPECT_EQ(columns[2].idleShare, 1);
    EXPECT_EQ(columns[3].idleShare, 0.5);
}

TEST(UsefulRows, StartAtTheLevelOfTheFindingAndNotAtANamesake) {
    {
        SessionWriter writer("a.wgdb", {.scratchFolder = "."});
        const TrackId thread = writer.track({.process = writer.addProcess({.pid = 1}), .thread = 1});
        for (std::int64_t depth = 0; depth < 150; ++depth) {
            writer.add({.kind = EventKind::Range,
                        .span = {depth, 100'000 - depth},
                        .track = thread,
                        .name = writer.name(EventKind::Range, fmt::format("layer {}", depth))});
        }
        writer.finish(ignoreProgress);
    }
    SessionReader reader(loadSession("a.wgdb", "a.wgdb"));
    const auto& names = reader.session().catalog.names;
    const auto name = static_cast<NameId>(std::ranges::find(names, "layer 140", &Name::full) - names.begin());
    const std::vector<TreeNode> nodes = buildTimelineTree(reader.session(), true);
    EXPECT_EQ(usefulRows(reader, nodes, {.stretch = {0, 100'000}, .name = name}).at(0).at(0).lane, 140U);
}

TEST(RowPlan, GrantsWholeWishesThatFitWithTheirGroups) {
    IndexTop index;
    index.rows = {{.kind = RowKind::Python, .lanes = 40}, {.kind = RowKind::Compute, .lanes = 4}};
    const std::vector<TreeNode> nodes{{.kind = NodeKind::Thread},
                                      {.row = RowId{0}, .parent = 0},
                                      {.kind = NodeKind::Device},
                                      {.row = RowId{1}, .parent = 2}};
    const std::vector<RowWish> wishes{{{1, 15}}, {{1, 30}}, {{3, 1}, {1, 16}}, {{1, 14}}};
    const auto planned = [&](int heightPx) {
        std::string text;
        for (const PlannedRow row : planRows(index, nodes, wishes, {heightPx, 10, 1})) {
            text += fmt::format("{}+{} ", row.firstLane, row.lines);
        }
        return text;
    };
    EXPECT_EQ(planned(21), "0+0 0+0 0+0 0+0 ");
    EXPECT_EQ(planned(63), "0+1 14+2 0+0 0+0 ");
    EXPECT_EQ(planned(64), "0+1 15+2 0+1 0+2 ");
    EXPECT_EQ(planned(74), "0+1 14+3 0+1 0+2 ");
}

} // namespace
} // namespace wg::test
