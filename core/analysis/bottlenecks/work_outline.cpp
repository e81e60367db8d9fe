#include "core/analysis/bottlenecks/work_outline.h"

#include "core/base/progress.h"

namespace wg::bottlenecks {

template <typename Visit>
void WorkOutline::forEachIn(std::size_t block, Visit visit) const {
    const unsigned bits = m_graph.tuning.paging.pageBits;
    const std::size_t end = std::min((block + 1) << bits, m_graph.work.size());
    for (std::size_t number = block << bits; number < end; ++number) {
        const Work work = m_graph.work[number];
        visit(work, m_graph.spanOf(work));
    }
}

WorkOutline::WorkOutline(const Graph& graph)
    : m_graph(graph), m_hasKernels(std::ranges::any_of(graph.work, [this](Work work) { return isKernel(work); })) {
    while (m_blocks.size() << graph.tuning.paging.pageBits < graph.work.size()) {
        Block block;
        forEachIn(m_blocks.size(), [&](Work work, TimeSpan span) {
            extend(block.span, span);
            if (isMain(work)) {
                extend(m_span, span);
                block.mainNs = saturatingAdd(block.mainNs, span.durationNs());
                if (m_hasKernels) {
                    extend(m_kernelStarts, {span.startNs, span.startNs});
                }
            }
        });
        m_totalNs = saturatingAdd(m_totalNs, block.mainNs);
        m_blocks.push_back(block);
    }
}

double WorkOutline::shareWithin(TimeSpan part) const {
    std::int64_t withinNs = 0;
    for (std::size_t number = 0; number < m_blocks.size(); ++number) {
        if (const Block& block = m_blocks[number]; part.united(*block.span) == part) {
            withinNs = saturatingAdd(withinNs, block.mainNs);
        } else if (block.span->overlapNs(part) > 0) {
            forEachIn(number, [&](Work work, TimeSpan span) {
                withinNs = saturatingAdd(withinNs, isMain(work) ? span.overlapNs(part) : 0);
            });
        }
    }
    return shareOf(withinNs, m_totalNs);
}

SpanSet WorkOutline::copiesOutside(TimeSpan part, std::int64_t bridgedNs) const {
    SpanSet copies;
    for (std::size_t number = 0; number < m_blocks.size(); ++number) {
        if (part.united(*m_blocks[number].span) != part) {
            forEachIn(number, [&](Work work, TimeSpan span) {
                if (!isKernel(work) && part.united(span) != part) {
                    copies.add(span, bridgedNs);
                }
            });
        }
    }
    return copies;
}

} // namespace wg::bottlenecks
