#include "core/model/span_set.h"

#include <utility>

namespace wg {

SpanSet SpanSet::of(std::vector<TimeSpan> spans, std::int64_t bridgedNs) {
    std::ranges::sort(spans, {}, &TimeSpan::startNs);
    SpanSet windows;
    std::ranges::for_each(spans, [&](TimeSpan span) { windows.add(span, bridgedNs); });
    return windows;
}

void SpanSet::add(TimeSpan span, std::int64_t bridgedNs) {
    if (!m_spans.empty() && span.startNs <= m_spans.back().endNs + bridgedNs) {
        m_spans.back() = m_spans.back().united(span);
    } else {
        m_spans.push_back(span);
        m_beforeNs.push_back(m_totalNs);
    }
    m_totalNs = m_beforeNs.back() + m_spans.back().durationNs();
}

void SpanSet::keepWithin(TimeSpan bounds) {
    const SpanSet all = std::exchange(*this, {});
    for (const TimeSpan span : all.m_spans) {
        if (span.overlapNs(bounds) > 0) {
            add({std::max(span.startNs, bounds.startNs), std::min(span.endNs, bounds.endNs)});
        }
    }
}

SpanSet SpanSet::without(const SpanSet& other) const {
    SpanSet rest;
    for (TimeSpan span : m_spans) {
        for (auto cut = std::ranges::upper_bound(other.m_spans, span.startNs, {}, &TimeSpan::endNs);
             cut != other.m_spans.end() && cut->startNs < span.endNs; ++cut) {
            if (cut->startNs > span.startNs) {
                rest.add({span.startNs, cut->startNs});
            }
            span.startNs = cut->endNs;
        }
        if (span.durationNs() > 0) {
            rest.add(span);
        }
    }
    return rest;
}

std::int64_t SpanSet::clockAt(std::int64_t ns) const {
    const auto at =
        static_cast<std::size_t>(std::ranges::upper_bound(m_spans, ns, {}, &TimeSpan::endNs) - m_spans.begin());
    return at == m_spans.size() ? m_totalNs : m_beforeNs[at] + std::max<std::int64_t>(ns - m_spans[at].startNs, 0);
}

bool SpanSet::touch(TimeSpan span) const {
    const auto window = std::ranges::upper_bound(m_spans, span.startNs, {}, &TimeSpan::endNs);
    // An instant at the very end, such as the last event of a run, has no later window to fall into.
    return window != m_spans.end() ? span.touches(*window) : !m_spans.empty() && span.endNs == m_spans.back().endNs;
}

} // namespace wg
