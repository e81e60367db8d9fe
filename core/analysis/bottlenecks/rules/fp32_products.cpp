#include "core/analysis/bottlenecks/rules/torch_code.h"

#include <fmt/format.h>

namespace wg::bottlenecks {
namespace {

/// Tensor cores are 2 to 16 times as fast, but much of a product's time is not arithmetic.
constexpr double kLikelyTensorFactor = 0.5;
constexpr double kBestTensorFactor = 0.25;
constexpr double kWorstTensorFactor = 0.8;

bool hasTensorCores(const Device& gpu) {
    // Turing's smaller chips have none.
    const bool isTuring = gpu.computeMajor == 7 && gpu.computeMinor == 5;
    return isTuring ? holdsAny(gpu.name, {"RTX"}) || gpu.name.ends_with("T4") : gpu.computeMajor >= 7;
}

} // namespace

Findings findFp32Products(const Evidence& evidence, const TorchCodes& codes) {
    constexpr std::int64_t kFirstWithTf32 = 8;
    const Graph& graph = evidence.graph;
    const Catalog& catalog = evidence.catalog();
    Finding finding{.rule = "fp32_products",
                    .title = "Matrix products and convolutions run in FP32, without the tensor cores",
                    .remedy = "Making them twice as fast"};
    NodeSet isFp32 = evidence.noNodes();
    std::map<TrackId, Device> gpus;
    MainSite site;
    std::int64_t count = 0;
    std::int64_t totalNs = 0;
    bool usesHalf = false;
    bool allowsTf32 = false;
    bool hasTf32 = true;
    forEachKernel(evidence, codes, [&](Work work, const TorchCode& code) {
        const Node& end = graph.nodes[work.end];
        const NameClass& meaning = catalog.name(graph.contextOf(end).name).meaning;
        usesHalf = usesHalf || meaning.kernelUse == KernelUse::HalfProduct;
        // Convolutions use TF32 unless that is turned off.
        allowsTf32 =
            allowsTf32 || (meaning.kernelUse == KernelUse::Tf32Product && meaning.workClass == WorkClass::Gemm);
        if (meaning.kernelUse != KernelUse::Fp32Product || isUsersOwn(meaning.origin)) {
            return;
        }
        if (!gpus.contains(end.track)) {
            gpus[end.track] = catalog.device(catalog.track(end.track).process, catalog.track(end.track).device);
        }
        if (const Device& gpu = gpus[end.track]; hasTensorCores(gpu)) {
            hasTf32 = hasTf32 && gpu.computeMajor >= kFirstWithTf32;
            isFp32.set(work.end);
            ++count;
            totalNs = saturatingAdd(totalNs, graph.spanOf(work).durationNs());
            site.add(work, code, graph.spanOf(work).durationNs());
            evidence.highlight(finding, graph.spanOf(work));
        }
    });
    std::vector<std::string_view> ways;
    if (hasTf32 && !allowsTf32) {
        ways.emplace_back("allow TF32 with torch.set_float32_matmul_precision(\"high\")");
    }
    if (!usesHalf) {
        ways.emplace_back("use mixed precision (torch.autocast)");
    }
    if (count == 0 || ways.empty()) {
        return {};
    }
    finding.evidence =
        fmt::format("{} {} {}, on a GPU that has tensor cores.", counted(count, "such kernel"),
                    count == 1 ? "takes" : "take", evidence.describe(totalNs / std::ssize(evidence.analysis.devices)));
    site.explain(evidence, codes, finding);
    finding.change = fmt::format("If accuracy allows, {}.", fmt::join(ways, ", or "));
    const auto savingAt = [&](double factor) {
        return evidence.savingOf([&](NodeId id, const Node&) { return Edit{isFp32[id] ? factor : 1}; });
    };
    finding.saving = savingAt(kLikelyTensorFactor);
    finding.saving.widenTo(savingAt(kBestTensorFactor).highNs);
    finding.saving.widenTo(savingAt(kWorstTensorFactor).lowNs);
    return {finding};
}

} // namespace wg::bottlenecks
