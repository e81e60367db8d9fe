#include "core/analysis/bottlenecks/rules/torch_code.h"

#include "core/analysis/host/wording.h"
#include "core/analysis/operators/contexts.h"
#include "core/storage/event_filter.h"

#include <fmt/format.h>

namespace wg::bottlenecks {

TorchCodes torchCodeOf(const Evidence& evidence) {
    const Graph& graph = evidence.graph;
    TorchCodes codes = graph.tableOfContexts<TorchCode>();
    std::vector<std::optional<bool>> isModels(evidence.catalog().names.size());
    for (std::size_t id = 1; id < codes.size(); ++id) {
        const Context& context = graph.contexts[id];
        const Name& name = evidence.catalog().name(context.name);
        const NameClass& meaning = name.meaning;
        TorchCode& code = codes[id] = codes[context.parent];
        code.uses |= 1U << indexOf(meaning.torchUse);
        code.isBackward = code.isBackward || meaning.backward != BackwardPart::None;
        if (meaning.isOptimizerStep) {
            code.optimizerStep = &name;
        } else if (meaning.torchUse == TorchUse::Module) {
            code.module = &name;
        } else if (name.kind == EventKind::PythonFrame) {
            std::optional<bool>& isOwn = isModels[indexOf(context.name)];
            isOwn = isOwn ? *isOwn : isModelCode(pythonFrameOf(name.full));
            code.function = *isOwn ? &name : code.function;
        } else if (meaning.isOperatorRange || (name.kind == EventKind::Operator && !meaning.isProfilerStep)) {
            const bool isPlain = meaning.origin == Origin::PyTorch && meaning.backward == BackwardPart::None &&
                                 meaning.torchUse != TorchUse::CompiledRegion;
            if (!isPlain || code.called == nullptr) {
                code.called = isPlain ? &name : nullptr;
            }
            code.innermost = &name;
            code.isAttention = code.isAttention || meaning.workClass == WorkClass::Attention;
        }
    }
    return codes;
}

SourceFrame placeOf(const Evidence& evidence, const TorchCode& code, const Node& onHost) {
    if (code.function != nullptr) {
        return pythonFrameOf(code.function->full);
    }
    SourceFrame place;
    if (!evidence.program.hasOperatorStacks) {
        return place;
    }
    const Catalog& catalog = evidence.catalog();
    const TimeSpan span = evidence.graph.spanUpTo(onHost);
    const std::int64_t middleNs = span.startNs + span.durationNs() / 2;
    std::vector<EventId> around;
    forEachAllowed(evidence.reader,
                   {.kinds = kindsOf({EventKind::Operator}), .range = TimeSpan{middleNs, middleNs + 1}},
                   [&](const IndexEntry& entry, std::int64_t) {
                       const Track& own = catalog.track(entry.track);
                       const Track& wanted = catalog.track(onHost.track);
                       if (own.process == wanted.process && own.thread == wanted.thread) {
                           around.push_back(entry.id);
                       }
                   });
    for (const EventId event : around) {
        const std::vector<SourceFrame> frames = operators::framesOfOperator(evidence.reader.arguments().of(event));
        const auto own = std::ranges::find_if(frames, isModelCode);
        place = own != frames.end() ? *own : place;
    }
    return place;
}

std::string describePlace(std::string_view lead, const TorchCode& code, const SourceFrame& place) {
    std::vector<std::string> parts;
    if (code.module != nullptr) {
        parts.push_back(fmt::format("in the module {:.80}", code.module->stem().substr(kModulePrefix.size())));
    }
    if (!place.file.empty()) {
        parts.push_back(fmt::format("in {:.120}", host::titleOf(place)));
    }
    return parts.empty() ? "" : fmt::format(" {} {}.", lead, fmt::join(parts, ", "));
}

void MainSite::explain(const Evidence& evidence, const TorchCodes& codes, Finding& finding) const {
    const Node& start = evidence.graph.nodes[m_work.start];
    const TorchCode& code = codes[start.context];
    finding.place = start.other != kOrigin ? placeOf(evidence, code, evidence.graph.nodes[start.other]) : SourceFrame();
    finding.evidence += describePlace(m_nsBySite.size() > 1 ? "The largest part is" : "That is", code, finding.place);
}

} // namespace wg::bottlenecks
