#pragma once

#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

/// What a context lies in, in PyTorch's terms.
struct TorchCode {
    /// The innermost operator, and the one around it that the program called.
    const Name* innermost = nullptr;
    const Name* called = nullptr;
    const Name* module = nullptr;
    /// The innermost traced function of the model's or the program's.
    const Name* function = nullptr;
    const Name* optimizerStep = nullptr;
    /// By `TorchUse`.
    std::uint32_t uses = 0;
    bool isBackward = false;
    /// Within `scaled_dot_product_attention`.
    bool isAttention = false;

    [[nodiscard]] bool isIn(TorchUse use) const { return (uses >> indexOf(use) & 1U) != 0; }
};

/// By context.
using TorchCodes = PagedArray<TorchCode>;
TorchCodes torchCodeOf(const Evidence& evidence);

/// The line from which a thread was called at this node. It may read the session. Its file is empty if it is unknown.
SourceFrame placeOf(const Evidence& evidence, const TorchCode& code, const Node& onHost);
/// " Most are in Attention, at forward (vit.py:41).", or as much of that as is known.
std::string describePlace(std::string_view lead, const TorchCode& code, const SourceFrame& place);

/// Calls `visit(work, code)` for each kernel within the focus, in the order of their starts.
template <typename Visit>
void forEachKernel(const Evidence& evidence, const TorchCodes& codes, Visit visit) {
    const Graph& graph = evidence.graph;
    for (const Work work : graph.work) {
        if (const Node& end = graph.nodes[work.end]; graph.roleAt(work.end) != Role::Copy && evidence.concerns(end)) {
            visit(work, codes[end.context]);
        }
    }
}

/// Keeps the work with the most time among those that one piece of code launches.
class MainSite {
public:
    void add(Work work, const TorchCode& code, std::int64_t ns) {
        std::int64_t& total = m_nsBySite[{code.module != nullptr ? code.module->stem() : "", code.function}];
        total = saturatingAdd(total, ns);
        if (total >= m_mostNs) {
            m_mostNs = total;
            m_work = work;
        }
    }
    /// Gives a finding that site's place, and says it in its evidence.
    void explain(const Evidence& evidence, const TorchCodes& codes, Finding& finding) const;

private:
    std::map<std::pair<std::string_view, const Name*>, std::int64_t> m_nsBySite;
    std::int64_t m_mostNs = 0;
    Work m_work;
};

// The rules for PyTorch, in one file each.
Findings findUnfusedAttention(const Evidence& evidence, const TorchCodes& codes);
Findings findFp32Products(const Evidence& evidence, const TorchCodes& codes);
Findings findHiddenSyncs(const Evidence& evidence, const TorchCodes& codes);
Findings findOptimizerLaunches(const Evidence& evidence, const TorchCodes& codes);
Findings findElementwiseRuns(const Evidence& evidence, const TorchCodes& codes);
Findings findRecompilation(const Evidence& evidence, const TorchCodes& codes);

} // namespace wg::bottlenecks
