#include "core/analysis/bottlenecks/program_facts.h"

#include "core/analysis/bottlenecks/thresholds.h"
#include "core/analysis/summary/frameworks.h"

namespace wg::bottlenecks {

std::int64_t ProgramFacts::shortestHostGapNs() const {
    return isEager() ? threshold::kShortestEagerGapNs : threshold::kShortestHostGapNs;
}

ProgramFacts factsOfProgram(const Session& session) {
    ProgramFacts facts;
    const Catalog& catalog = session.catalog;
    for (const NameStats& stats : session.index.stats) {
        const Name& name = catalog.name(stats.name);
        const NameClass& meaning = name.meaning;
        facts.usesMpi |= meaning.origin == Origin::Mpi;
        facts.usesGraphs |= meaning.isGraphCall && meaning.role == Role::Launch;
        facts.usesMemoryPools |= meaning.role == Role::PooledMemory;
        facts.hasRanges |= name.kind == EventKind::Range;
        facts.hasPythonFrames |= name.kind == EventKind::PythonFrame;
        facts.hasBatchedProducts |= meaning.isBatchedProduct;
    }
    for (const auto& [origin, framework] : {std::pair(Origin::Directives, Framework::Directives),
                                            {Origin::TensorFlow, Framework::TensorFlow},
                                            {Origin::PyTorch, Framework::PyTorch}}) {
        facts.framework = usesCodeOf(catalog, origin) ? framework : facts.framework;
    }
    return facts;
}

} // namespace wg::bottlenecks
