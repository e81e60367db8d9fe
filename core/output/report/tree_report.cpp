#include "core/output/report/tree_report.h"

#include "core/analysis/compare/wording.h"
#include "core/analysis/operators/wording.h"
#include "core/base/text.h"
#include "core/output/report/summary_report.h"
#include "core/output/table/text_page.h"

#include <fmt/format.h>

#include <cmath>

namespace wg {
namespace {

using operators::TreeNode;

std::string pathJson(const operators::Path& path) {
    Json json = Json::array();
    for (const std::optional<std::string>& text : path) {
        json.push_back(text ? Json(*text) : Json());
    }
    return dump(json, -1);
}

/// Dots, since Markdown drops blanks.
std::string indented(std::size_t depth, const std::string& title) {
    constexpr std::size_t kMostDots = 40;
    std::string text;
    for (std::size_t level = 1; level < std::min(depth, kMostDots); ++level) {
        text += "· ";
    }
    return text + title;
}

template <typename Get>
auto ofNode(Get get) {
    return [get](const TreeRow& row) { return std::invoke(get, row.node()); };
}

table::Columns<TreeRow> arithmeticColumns() {
    using table::Quantity;
    return {
        {.key = "flops", .quantity = Quantity::Metric, .value = ofNode(&TreeNode::flops)},
        {.key = "bytes", .quantity = Quantity::Metric, .value = ofNode(&TreeNode::bytes)},
        {.key = "flops_per_s",
         .title = "FLOP/s",
         .quantity = Quantity::Metric,
         .value = ofNode(&TreeNode::flopsPerS),
         .shown = ofNode([](const TreeNode& node) {
             const std::optional<double> rate = node.flopsPerS();
             return rate ? std::string(trimmed(operators::formatLarge(*rate, ""))) : "";
         })},
        {.key = "peak_share", .title = "% of peak", .quantity = Quantity::Share, .value = ofNode(&TreeNode::peakShare)},
        {.key = "bound", .title = "Bound by", .value = ofNode([](const TreeNode& node) {
                                                  const std::optional<operators::Bound> bound = node.bound();
                                                  return bound ? std::optional(keyOf(*bound)) : std::nullopt;
                                              })},
    };
}

std::string describeTime(const TreeNode& root) {
    std::vector<std::string> parts;
    if (root.gpuNs > 0) {
        parts.push_back(fmt::format("{} on GPUs, summed over streams.", formatDuration(root.gpuNs)));
    }
    if (root.hostNs > 0) {
        parts.push_back(fmt::format("{} on the host, summed over threads.", formatDuration(root.hostNs)));
    }
    return fmt::format("{}", fmt::join(parts, " "));
}

void writeTreePage(table::TextPage page, const operators::WorkProfile& profile, const operators::WorkTree& tree,
                   std::vector<TreeRow> rows, bool showsAll) {
    constexpr double kLeastShownShare = 0.01;
    const TreeNode& root = tree.root();
    page.facts({{.label = "Session", .text = profile.session.title()},
                {.label = "By", .text = replaced(operators::spell(tree.levels), ",", ", then ")},
                {.label = "Time", .text = describeTime(root)},
                {.label = "Work", .text = describeUtilisation(profile)},
                {.label = "Peaks", .text = describePeaks(profile)},
                {.label = "Graphs", .text = describeReplays(profile)},
                {.label = "Note", .text = describeMissing(tree)}},
               {.labelWidth = 8});
    const std::size_t hidden =
        std::erase_if(rows, [&](const TreeRow& row) { return !showsAll && shareOfAll(row) < kLeastShownShare; });
    page.heading("Each row includes those below it");
    page.rows(indentedTreeColumns(tree), rows, {.indent = 2});
    if (hidden > 0) {
        page.line(fmt::format("Not shown: {} with under 1% of the {} time. --top N shows the N largest below each row.",
                              counted(static_cast<std::int64_t>(hidden), "row"), root.gpuNs > 0 ? "GPU" : "host"),
                  2);
    }
}

Json utilisationJson(const std::optional<operators::Utilisation>& use) {
    if (!use) {
        return {};
    }
    return {{"iterations", use->iterations},
            {"wall_ns", std::llround(use->wallNs)},
            {"flops", use->lacksMatrixWork ? Json() : Json(use->flops)},
            {"peak_share", use->peakShare ? Json(*use->peakShare) : Json()}};
}

} // namespace

double shareOfAll(const TreeRow& row) {
    const TreeNode& root = row.tree->root();
    return root.gpuNs > 0 ? shareOf(row.node().gpuNs, root.gpuNs) : shareOf(row.node().hostNs, root.hostNs);
}

table::Columns<TreeRow> treeColumns(const operators::WorkTree& tree) {
    using table::Quantity;
    const auto has = [&](auto isWanted) { return std::ranges::any_of(tree.nodes, isWanted); };
    const bool hasGpu = tree.root().gpuNs > 0;
    table::Columns<TreeRow> columns{
        {.key = "path",
         .quantity = Quantity::List,
         .value = [](const TreeRow& row) { return pathJson(row.tree->pathOf(row.number)); }},
        {.key = "level",
         .value = ofNode([](const TreeNode& node) { return operators::kLevels.at(indexOf(node.level)); })},
        {.title = "Name",
         .quantity = Quantity::Name,
         .width = 200,
         .value = [](const TreeRow& row) { return titleOf(row.node(), *row.catalog); }},
        {.title = hasGpu ? "% of GPU time" : "% of host time", .quantity = Quantity::Share, .value = shareOfAll},
        {.key = "gpu_ns",
         .title = hasGpu ? "GPU time" : "",
         .quantity = Quantity::Duration,
         .value = ofNode(&TreeNode::gpuNs)},
        {.key = "host_ns",
         .title = tree.root().hostNs > 0 ? "Host time" : "",
         .quantity = Quantity::Duration,
         .value = ofNode(&TreeNode::hostNs),
         .shown = ofNode([](const TreeNode& node) { return node.hostNs > 0 ? MaybeInt(node.hostNs) : std::nullopt; })},
        {.key = "calls", .title = "Calls", .quantity = Quantity::Count, .value = ofNode(&TreeNode::calls)},
    };
    std::ranges::move(arithmeticColumns(), std::back_inserter(columns));
    if (!has([](const TreeNode& node) { return node.flopsPerS().has_value(); })) {
        table::columnOf(columns, "flops_per_s").title.clear();
    }
    if (!has([](const TreeNode& node) { return node.peakShare().has_value(); })) {
        table::columnOf(columns, "peak_share").title.clear();
        table::columnOf(columns, "bound").title.clear();
    }
    columns.push_back(
        {.key = "line",
         .title = has([](const TreeNode& node) { return !node.place.file.empty(); }) ? "Line" : "",
         .value = ofNode([](const TreeNode& node) { return table::textOrNull(operators::lineOf(node.place)); }),
         .shown = ofNode([](const TreeNode& node) { return node.place.file.empty() ? "" : node.place.place(); })});
    columns.push_back({.key = "fused", .quantity = Quantity::List, .value = [](const TreeRow& row) {
                           const std::vector<std::string> fused = fusedInto(row.node(), *row.catalog);
                           return table::textOrNull(fused.empty() ? "" : dump(Json(fused), -1));
                       }});
    return columns;
}

table::Columns<TreeRow> indentedTreeColumns(const operators::WorkTree& tree) {
    table::Columns<TreeRow> columns = treeColumns(tree);
    table::columnOf(columns, "Name").shown = [](const TreeRow& row) {
        const std::vector<std::string> fused = fusedInto(row.node(), *row.catalog);
        return indented(row.node().depth, titleOf(row.node(), *row.catalog)) +
               (fused.empty() ? "" : fmt::format(" (fuses {})", fmt::join(fused, ", ")));
    };
    return columns;
}

table::Columns<TreeChange> treeChangeColumns() {
    using table::Quantity;
    const auto time = [](const char* key, const char* title, auto get) {
        return table::Column<TreeChange>{.key = key,
                                         .title = title,
                                         .quantity = Quantity::Duration,
                                         .value = [get](const TreeChange& row) { return std::llround(get(row)); }};
    };
    const auto delta = [&](const char* key, const char* title, auto get) {
        table::Column<TreeChange> column = time(key, title, get);
        column.shown = [get](const TreeChange& row) { return formatDelta(get(row)); };
        return column;
    };
    const auto calls = [](const char* key, std::size_t side) {
        return table::Column<TreeChange>{.key = key,
                                         .quantity = Quantity::Metric,
                                         .value = [side](const TreeChange& row) { return row.calls[side]; }};
    };
    return {
        {.key = "path", .quantity = Quantity::List, .value = [](const TreeChange& row) { return pathJson(row.path); }},
        {.title = "Name",
         .quantity = Quantity::Name,
         .width = 200,
         .value = [](const TreeChange& row) { return indented(row.path.size(), row.title); }},
        {.key = "status", .title = "Status", .value = [](const TreeChange& row) { return keyOf(row.status); }},
        {.key = "basis",
         .title = "Timed on",
         .value = [](const TreeChange& row) { return row.isOfLaunchedWork ? "gpu" : "host"; },
         .shown = [](const TreeChange& row) { return row.isOfLaunchedWork ? "GPU" : "host"; }},
        delta("delta_ns", "Change", [](const TreeChange& row) { return row.total.delta(); }),
        {.key = "change_percent",
         .title = "% of base",
         .quantity = Quantity::Metric,
         .value =
             [](const TreeChange& row) {
                 const MaybeReal share = row.total.share();
                 return share ? MaybeReal(*share * 100) : std::nullopt;
             },
         .shown = [](const TreeChange& row) { return formatChange(row.total.share()); }},
        time("base_ns", "Base", [](const TreeChange& row) { return row.total.base; }),
        time("new_ns", "New", [](const TreeChange& row) { return row.total.next; }),
        delta("host_delta_ns", "Host change", [](const TreeChange& row) { return row.hostDeltaNs; }),
        calls("base_calls", kBase),
        calls("new_calls", kNext),
        {.key = "line", .value = [](const TreeChange& row) { return table::textOrNull(operators::lineOf(row.place)); }},
    };
}

void writeTree(std::ostream& out, const operators::WorkProfile& profile, const operators::WorkTree& tree,
               ReportFormat format, std::size_t mostChildren) {
    const Session& session = profile.session;
    std::vector<TreeRow> rows;
    for (const std::size_t number : tree.inOrder(mostChildren)) {
        rows.push_back({&tree, &session.catalog, number});
    }
    if (isForPeople(format)) {
        writeTreePage({out, format}, profile, tree, std::move(rows), mostChildren > 0);
        return;
    }
    table::write(out, format, treeColumns(tree), rows,
                 {.jsonFields = {{"title", session.title()},
                                 {"simulated", session.catalog.info.simulated},
                                 {"warnings", warningMessages(session)},
                                 {"levels", split(operators::spell(tree.levels), ',')},
                                 {"gpu_ns", tree.root().gpuNs},
                                 {"replayed_ns", profile.replays.ns},
                                 {"replayed_attributed_ns", profile.replays.attributedNs},
                                 {"step", utilisationJson(profile.utilisation)}}});
}

} // namespace wg
