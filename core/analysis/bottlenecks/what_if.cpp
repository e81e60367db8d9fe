#include "core/analysis/bottlenecks/what_if.h"

#include "core/analysis/bottlenecks/replay.h"
#include "core/analysis/bottlenecks/sampled_code.h"
#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/host/wording.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/kernel_names.h"

#include <fmt/format.h>

#include <charconv>

namespace wg::bottlenecks {
namespace {

/// From the strictest reading to the loosest. GPU work comes before a range that is named after it.
std::vector<NameId> namesMeantBy(const Catalog& catalog, std::string_view text, bool takesParts) {
    const auto isExact = [text](const Name& name) {
        return name.full == text || name.brief == text || name.recorded == text ||
               (name.kind == EventKind::PythonFrame && pythonFrameOf(name.full).function == text);
    };
    const std::array<std::function<bool(const Name&)>, 5> readings{
        [&](const Name& name) { return isGpuWork(name.kind) && isExact(name); },
        [&](const Name& name) {
            return name.kind == EventKind::Kernel && name.full.find(text) != std::string::npos &&
                   bareKernelName(name.full) == text;
        },
        isExact,
        [&](const Name& name) {
            return (name.kind == EventKind::Memcpy && containsIgnoringCase(name.full, text)) || name.stem() == text;
        },
        [&](const Name& name) { return takesParts && containsIgnoringCase(name.full, text); }};
    std::vector<NameId> names;
    for (const auto& isMeant : readings) {
        for (std::size_t id = 0; id < catalog.names.size(); ++id) {
            if (isInGraph(catalog.names[id]) && isMeant(catalog.names[id])) {
                names.push_back(static_cast<NameId>(id));
            }
        }
        if (!names.empty()) {
            break;
        }
    }
    return names;
}

std::vector<host::Function> sampledFunctionsOf(SessionReader& reader) {
    return host::hasSamples(reader.session()) ? host::profileOf(reader, {}, ignoreProgress).functions
                                              : std::vector<host::Function>();
}

NodeShares sharesOfFunction(SessionReader& reader, const Graph& graph, std::string_view name) {
    const SampledCode code(reader, graph);
    std::vector<bool> isNamed;
    for (const host::Frame& frame : code.table().frames) {
        isNamed.push_back(host::isCalled(frame.source, name));
    }
    return code.sharesOf([&](host::StackIndex stack) {
        return std::ranges::any_of(code.table().stacks[stack].frames,
                                   [&](host::FrameIndex frame) { return isNamed[frame]; });
    });
}

/// Parts of calls that fill the driver's staging buffer while their copy drains it, and so keep pace with that copy.
struct Staging {
    PagedFlags isStaging;
    /// By the context of the call: that of its copy.
    PagedArray<ContextId> copies;

    explicit Staging(const Graph& graph)
        : isStaging(graph.tuning.paging, graph.nodes.size()), copies(graph.tableOfContexts<ContextId>()) {
        for (const Copy& copy : graph.copies) {
            const Work work = graph.work[copy.work];
            const Node call = graph.nodes[copy.callEnd];
            if (copy.isPageable && copy.isToDevice && copy.bytes > threshold::kSmallCopyBytes &&
                call.step == Step::Host && call.ns > graph.nsOf(work.start) && call.ns <= graph.nsOf(work.end)) {
                isStaging.set(copy.callEnd);
                copies[call.context] = graph.nodes[work.start].context;
            }
        }
    }
};

/// A run with some changes made, which can be replayed for any part of it.
class ChangedRun {
public:
    ChangedRun(SessionReader& reader, const Graph& graph, std::span<const WhatIf> changes)
        : m_graph(graph), m_factors(graph.tuning.paging), m_staging(graph) {
        while (m_factors.size() < graph.contexts.size()) {
            m_factors.add(1);
        }
        for (const WhatIf& change : changes) {
            if (change.isSampledFunction) {
                m_functions.emplace_back(sharesOfFunction(reader, graph, change.label), change.factor);
            }
            scaleContexts(change);
        }
    }

    [[nodiscard]] Estimate estimateOf(const SpanSet& part) const {
        const Estimate saving = savingWithin(part, -kMaxSessionNs);
        auto spreadNs =
            static_cast<std::int64_t>(std::abs(static_cast<double>(saving.ns)) * threshold::kSpreadOfChange +
                                      static_cast<double>(part.totalNs()) * threshold::kSpreadOfRun);
        for (const auto& function : m_functions) {
            spreadNs = saturatingAdd(spreadNs, function.first.uncertaintyNs(saving.ns));
        }
        return {nsLeftOf(part, saving.ns), nsLeftOf(part, saving.highNs + spreadNs),
                saturatingAdd(nsLeftOf(part, saving.lowNs), spreadNs)};
    }

    /// With no range, and so in one replay.
    [[nodiscard]] std::int64_t likelyNsOf(const SpanSet& part) const {
        return nsLeftOf(part, savingWithin(part, kMaxSessionNs).ns);
    }

private:
    static std::int64_t nsLeftOf(const SpanSet& part, std::int64_t savedNs) {
        return std::max<std::int64_t>(part.totalNs() - savedNs, 0);
    }

    void scaleContexts(const WhatIf& change) {
        PagedFlags isAffected(m_graph.tuning.paging, m_graph.contexts.size());
        for (std::size_t id = 1; id < m_graph.contexts.size(); ++id) {
            const Context& context = m_graph.contexts[id];
            // Work hangs under the call that launched it, but a quicker call does not make it quicker.
            const Context& parent = m_graph.contexts[context.parent];
            const ContextId enclosing = parent.role == Role::HostCode ? context.parent : parent.parent;
            isAffected.set(id, isAffected[enclosing] || std::ranges::binary_search(change.names, context.name));
            m_factors[id] *= isAffected[id] ? change.factor : 1;
        }
    }

    [[nodiscard]] Estimate savingWithin(const SpanSet& part, std::int64_t leastNsForRange) const {
        return savingOf(m_graph, leastNsForRange, [&](NodeId id, const Node& node) {
            const double copyFactor = m_staging.isStaging[id] ? m_factors[m_staging.copies[node.context]] : 1;
            Edit edit{copyFactor != 1 ? copyFactor : m_factors[node.context]};
            double rest = 1;
            for (const auto& [shares, factor] : m_functions) {
                rest -= shares.byNode[id] * (1 - factor);
            }
            edit.factor *= std::max(rest, 0.0);
            return edit.factor == 1 ? edit : keptTo(part, m_graph.ownSpanOf(node), edit);
        });
    }

    const Graph& m_graph;
    /// By context.
    PagedArray<double> m_factors;
    Staging m_staging;
    std::vector<std::pair<NodeShares, double>> m_functions;
};

} // namespace

bool isInGraph(const Name& name) {
    return isGpuWork(name.kind) || isApiCall(name.kind) || name.kind == EventKind::Range ||
           name.kind == EventKind::Operator || name.kind == EventKind::PythonFrame ||
           name.kind == EventKind::LibraryCall;
}

WhatIf parseWhatIf(SessionReader& reader, std::string_view text) {
    const Catalog& catalog = reader.session().catalog;
    const std::size_t equals = text.rfind('=');
    const std::string_view number = trimmed(text.substr(equals + 1));
    WhatIf change{.label = std::string(trimmed(text.substr(0, equals)))};
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), change.factor);
    if (equals == std::string_view::npos || change.label.empty() || error != std::errc() ||
        end != number.data() + number.size() || std::isnan(change.factor) || change.factor < 0 ||
        change.factor > kLargestFactor) {
        throw Error(
            "--what-if takes NAME=FACTOR with a factor from 0 to {}, such as gemm=0.5 for half the time; not '{}'.",
            kLargestFactor, text);
    }
    change.names = namesMeantBy(catalog, change.label, false);
    if (!change.names.empty()) {
        return change;
    }
    std::vector<std::string> labels;
    for (const host::Function& function : sampledFunctionsOf(reader)) {
        change.isSampledFunction = change.isSampledFunction || host::isCalled(function.source, change.label);
        labels.push_back(host::nameOf(function.source).substr(0, 100));
    }
    if (change.isSampledFunction) {
        return change;
    }
    change.names = namesMeantBy(catalog, change.label, true);
    if (change.names.empty()) {
        for (const Name& name : catalog.names) {
            if (isInGraph(name)) {
                labels.push_back(name.brief.substr(0, 100));
            }
        }
        throw Error("No kernel, copy, call, range or function is named '{}'.{}", change.label,
                    labels.empty()
                        ? ""
                        : fmt::format(" The nearest: {}.", fmt::join(nearestWords(change.label, labels), "; ")));
    }
    return change;
}

Prediction predict(SessionReader& reader, const Graph& graph, const SpanSet& part, const Focus& focus,
                   std::vector<WhatIf> changes, const Progress& progress) {
    const PagingWatch watch([&] { progress(Stage::Analysing, 1); });
    const ChangedRun run(reader, graph, changes);
    Prediction prediction{.changes = std::move(changes), .wall = run.estimateOf(part)};
    if (focus.kind == Focus::Kind::Steady && shareOf(focus.ns, part.totalNs()) < threshold::kNearlyAll) {
        SpanSet steady = part;
        steady.keepWithin(focus.span);
        prediction.steadyNs = run.likelyNsOf(steady);
    }
    return prediction;
}

} // namespace wg::bottlenecks
