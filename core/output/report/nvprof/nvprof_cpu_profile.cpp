#include "core/output/report/nvprof/nvprof_cpu_profile.h"

#include "core/analysis/host/call_tree.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace wg::nvprof {
namespace {

/// nvprof never names a process here.
constexpr std::string_view kCpuPrefix = "======== ";

void shapeStacks(host::StackTable& table, const CpuOptions& options) {
    for (host::Stack& stack : table.stacks) {
        // What calls `main` is the same for every sample, and would only indent the tree.
        const auto main = std::ranges::find(stack.frames.rbegin(), stack.frames.rend(), "main", [&](auto frame) {
            const SourceFrame& source = table.frames[frame].source;
            return source.language == Language::Native ? std::string_view(source.function) : std::string_view();
        });
        if (main != stack.frames.rend()) {
            stack.frames.erase(main.base(), stack.frames.end());
        }
        if (!options.hasCallers || options.view == CpuView::Flat) {
            stack.frames.resize(1);
        }
    }
    if (options.isByLine) {
        for (host::FunctionId own = 0; host::Frame & frame : table.frames) {
            frame.function = own++;
        }
    }
}

std::string frameLabelOf(const SourceFrame& frame, const CpuOptions& options) {
    std::string label = frame.label();
    if (options.isByLine && !frame.file.empty()) {
        label += fmt::format(" ({})", frame.place());
    }
    if (options.namesLibraries && !frame.function.empty() && !frame.module.empty()) {
        label += fmt::format(" ({})", frame.module);
    }
    return label;
}

void forEachTreeLine(const host::HostProfile& profile, const host::CallTree& tree, const CpuOptions& options,
                     const LineVisitor& visit) {
    struct Pending {
        std::uint32_t node = 0;
        std::string indent;
        bool hasLaterSibling = false;
    };
    const auto percentOf = [&](std::uint32_t node) { return 100 * shareOf(tree[node].total.ns, profile.all.ns); };
    std::vector<Pending> pending;
    const auto pushChildren = [&](const host::CallNode& parent, const std::string& indent) {
        if (options.maxDepth > 0 && std::cmp_greater_equal(parent.depth, options.maxDepth)) {
            return;
        }
        bool hasLaterSibling = false;
        // The last goes first, so that the first is on top.
        for (std::size_t left = parent.children.size(); left > 0; --left) {
            if (const std::uint32_t child = parent.children[left - 1]; percentOf(child) >= options.thresholdPercent) {
                pending.push_back({child, indent, std::exchange(hasLaterSibling, true)});
            }
        }
    };
    pushChildren(tree.front(), "");
    while (!pending.empty()) {
        const Pending next = std::move(pending.back());
        pending.pop_back();
        const host::CallNode& node = tree[next.node];
        visit({percentOf(next.node), valueOf(node.total.ns),
               next.indent + frameLabelOf(profile.table.frames[node.frame].source, options)});
        pushChildren(node, next.indent + (next.hasLaterSibling ? "| " : "  "));
    }
}

void writeTree(std::ostream& out, TableStyle style, const host::HostProfile& profile, const CpuOptions& options) {
    constexpr auto kViews = std::to_array<std::string_view>({"flat", "top down", "bottom up"});
    const host::CallTree tree = host::treeOf(
        profile, options.view == CpuView::TopDown ? host::TreeDirection::TopDown : host::TreeDirection::BottomUp,
        false);
    out << kCpuPrefix << "CPU profiling result (" << kViews.at(indexOf(options.view)) << "):\n";
    Table(out, style, {{"Time(%)", Measure::Percent, 7}, {"Time", Measure::Time}, {"Name"}})
        .writeAll([&](const LineVisitor& visit) { forEachTreeLine(profile, tree, options, visit); });
}

/// Gives the times of all of them together.
host::Times writeEachThread(std::ostream& out, SessionReader& reader, TableStyle style, const CpuOptions& options) {
    // The last sample lies at the session's very end.
    const TimeSpan whole{0, reader.session().index.wallNs + 1};
    std::map<ScopedId, std::map<host::StackIndex, host::Times>> byThread;
    host::HostStacks stacks(reader);
    stacks.forEachSample(
        whole, [](ScopedId) { return true; },
        [&](const host::Moment& sample) {
            byThread[sample.thread][sample.stack] += sample.timesOf(sample.nsWithin(whole));
        });
    host::StackTable table = std::move(stacks).table();
    shapeStacks(table, options);
    host::HostProfile profile{.table = {.frames = std::move(table.frames)}};
    host::Times all;
    for (const auto& [thread, byStack] : byThread) {
        profile.table.stacks.clear();
        profile.times.clear();
        profile.all = {};
        for (const auto& [stack, times] : byStack) {
            profile.table.stacks.push_back(table.stacks[stack]);
            profile.times.push_back(times);
            profile.all += times;
        }
        out << '\n' << kCpuPrefix << "Thread " << thread.second << '\n';
        writeTree(out, style, profile, options);
        all += profile.all;
    }
    return all;
}

} // namespace

void writeCpuProfile(std::ostream& out, SessionReader& reader, TableStyle style, const CpuOptions& options) {
    constexpr double kNsPerS = 1e9;
    if (!host::hasSamples(reader.session())) {
        out << '\n' << kCpuPrefix << "No CPU samples were recorded.\n";
        return;
    }
    host::Times all;
    if (options.isPerThread) {
        all = writeEachThread(out, reader, style, options);
    } else {
        host::HostProfile profile = host::profileOf(reader, {}, options.progress);
        shapeStacks(profile.table, options);
        out << '\n';
        writeTree(out, style, profile, options);
        all = profile.all;
    }
    const std::optional<RunSettings>& run = reader.session().catalog.info.run;
    out << fmt::format("\n{}Data collected at {}Hz frequency\n", kCpuPrefix,
                       run ? run->sampleRateHz : std::llround(kNsPerS * shareOf(all.samples, all.ns)));
    if (options.maxDepth > 0) {
        out << kCpuPrefix << "Max stack depth: " << options.maxDepth << '\n';
    }
    if (options.thresholdPercent > 0) {
        out << kCpuPrefix << "Percentage threshold: " << options.thresholdPercent << "%\n";
    }
}

} // namespace wg::nvprof
