#include "core/analysis/host/call_tree.h"

#include <unordered_map>

namespace wg::host {
namespace {

std::vector<FrameIndex> usersFramesOf(const StackTable& table, const Stack& stack) {
    if (!stack.usersDepth) {
        return stack.frames;
    }
    std::vector<FrameIndex> frames;
    if (const std::optional<FrameIndex> callee = table.calleeOf(stack, *stack.usersDepth)) {
        frames.push_back(*callee);
    }
    std::ranges::copy_if(std::span(stack.frames).subspan(*stack.usersDepth), std::back_inserter(frames),
                         [&](FrameIndex frame) { return table.frames[frame].isUsers; });
    return frames;
}

} // namespace

CallTree treeOf(const HostProfile& profile, TreeDirection direction, bool isOnlyUsers) {
    const auto keyOf = [](std::uint32_t node, std::uint32_t part) { return std::uint64_t{node} << 32U | part; };
    CallTree tree{CallNode{.total = profile.all}};
    std::unordered_map<std::uint64_t, std::uint32_t> childByFunction;
    std::unordered_map<std::uint64_t, std::int64_t> nsByLine;
    for (std::size_t number = 0; number < profile.times.size(); ++number) {
        const Stack& stack = profile.table.stacks[number];
        const std::vector<FrameIndex> frames = isOnlyUsers ? usersFramesOf(profile.table, stack) : stack.frames;
        const Times& times = profile.times[number];
        std::uint32_t parent = 0;
        for (std::uint32_t level = 0; level < frames.size() && times.ns > 0; ++level) {
            const std::size_t depth = direction == TreeDirection::BottomUp ? level : frames.size() - 1 - level;
            const FrameIndex frame = frames[depth];
            const auto [child, isNew] = childByFunction.try_emplace(keyOf(parent, profile.table.frames[frame].function),
                                                                    static_cast<std::uint32_t>(tree.size()));
            if (isNew) {
                tree[parent].children.push_back(child->second);
                tree.push_back({.parent = parent, .frame = frame, .depth = level + 1});
            }
            parent = child->second;
            CallNode& node = tree[parent];
            node.total += times;
            node.selfNs = saturatingAdd(node.selfNs, depth == 0 ? times.ns : 0);
            std::int64_t& lineNs = nsByLine[keyOf(parent, frame)];
            lineNs = saturatingAdd(lineNs, times.ns);
            node.frame = lineNs > nsByLine[keyOf(parent, node.frame)] ? frame : node.frame;
        }
    }
    for (CallNode& node : tree) {
        std::ranges::stable_sort(node.children, std::greater(),
                                 [&](std::uint32_t child) { return tree[child].total.ns; });
    }
    return tree;
}

} // namespace wg::host
