#include "core/analysis/bottlenecks/rules/torch_code.h"

namespace wg::bottlenecks {
namespace {

/// Scaling, masks, casts, dropout and copies.
constexpr std::size_t kMostKernelsBetweenProducts = 12;
/// What is left of the two products at best, once they no longer write and read the scores.
constexpr double kFusedProductFactor = 0.25;

struct AttentionSoFar {
    std::optional<Work> product;
    std::vector<Work> between;
    std::optional<Work> softmax;
};

} // namespace

Findings findUnfusedAttention(const Evidence& evidence, const TorchCodes& codes) {
    const Graph& graph = evidence.graph;
    Finding finding{.rule = "unfused_attention",
                    .title = "Attention runs as two matrix products and a softmax, not as one fused kernel",
                    .remedy = "Using a fused attention kernel"};
    NodeSet dropped = evidence.noNodes();
    NodeSet products = evidence.noNodes();
    std::map<TrackId, AttentionSoFar> open;
    MainSite site;
    std::int64_t count = 0;
    std::int64_t fallbacks = 0;
    std::int64_t betweenNs = 0;
    std::int64_t productsNs = 0;
    const auto take = [&](Work work, NodeSet& nodes, std::int64_t& totalNs) {
        if (!nodes[work.end]) {
            nodes.set(work.end);
            totalNs = saturatingAdd(totalNs, graph.spanOf(work).durationNs());
            evidence.highlight(finding, graph.spanOf(work));
        }
    };
    forEachKernel(evidence, codes, [&](Work work, const TorchCode& code) {
        AttentionSoFar& found = open[graph.nodes[work.end].track];
        const WorkClass workClass =
            evidence.catalog().name(graph.contextOf(graph.nodes[work.end]).name).meaning.workClass;
        if (code.isIn(TorchUse::BatchedProduct)) {
            if (found.product && found.softmax) {
                take(*found.product, products, productsNs);
                std::ranges::for_each(found.between, [&](Work each) { take(each, dropped, betweenNs); });
                take(work, products, productsNs);
                count += code.isBackward ? 0 : 1;
                fallbacks += code.isAttention ? 1 : 0;
                site.add(*found.softmax, code, code.isBackward ? 0 : graph.spanOf(*found.softmax).durationNs());
            }
            found = {.product = work};
        } else if (isMatrixWork(workClass) || found.between.size() == kMostKernelsBetweenProducts) {
            found = {};
        } else {
            found.between.push_back(work);
            found.softmax = code.isIn(TorchUse::Softmax) ? work : found.softmax;
        }
    });
    if (count == 0) {
        return {};
    }
    const std::int64_t gpus = std::ssize(evidence.analysis.devices);
    finding.evidence = fmt::format("It runs {}, and stores all of its scores in GPU memory. The softmax and the other "
                                   "passes over them take {}, and the products {}.",
                                   count == 1 ? "once" : counted(count, "time"), evidence.describe(betweenNs / gpus),
                                   formatDuration(productsNs / gpus));
    site.explain(evidence, codes, finding);
    finding.change =
        fallbacks > count / 2
            ? "PyTorch found no fused kernel for these inputs, and fell back to plain operators. Calling it "
              "within torch.nn.attention.sdpa_kernel(SDPBackend.FLASH_ATTENTION) says why; often it is "
              "the type or the mask."
            : "Use torch.nn.functional.scaled_dot_product_attention, which never stores the scores, "
              "unless you need the attention weights themselves.";
    const auto savingAt = [&](double productFactor) {
        return evidence.savingOf(
            [&](NodeId id, const Node&) { return dropped[id] ? Edit{0} : Edit{products[id] ? productFactor : 1}; });
    };
    finding.saving = savingAt(1);
    finding.saving.widenTo(savingAt(kFusedProductFactor).highNs);
    return {finding};
}

} // namespace wg::bottlenecks
