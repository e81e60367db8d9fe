#pragma once

#include "core/model/event.h"

#include <vector>

namespace wg {

/// Stretches of time that are in order and do not overlap.
class SpanSet {
public:
    /// The union of spans in any order. Gaps up to `bridgedNs` are closed.
    static SpanSet of(std::vector<TimeSpan> spans, std::int64_t bridgedNs = 0);

    /// Spans come in the order of their starts.
    void add(TimeSpan span, std::int64_t bridgedNs = 0);
    void keepWithin(TimeSpan bounds);
    [[nodiscard]] SpanSet without(const SpanSet& other) const;

    [[nodiscard]] const std::vector<TimeSpan>& spans() const { return m_spans; }
    [[nodiscard]] std::int64_t totalNs() const { return m_totalNs; }
    /// How much of them lies before a moment. This is a clock that stops between them.
    [[nodiscard]] std::int64_t clockAt(std::int64_t ns) const;
    [[nodiscard]] std::int64_t overlapNs(TimeSpan span) const { return clockAt(span.endNs) - clockAt(span.startNs); }
    [[nodiscard]] bool touch(TimeSpan span) const;

private:
    std::vector<TimeSpan> m_spans;
    std::vector<std::int64_t> m_beforeNs;
    std::int64_t m_totalNs = 0;
};

} // namespace wg
