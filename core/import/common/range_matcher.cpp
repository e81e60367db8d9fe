#include "core/import/common/range_matcher.h"

#include "core/base/text.h"

namespace wg {

void RangeMatcher::addClosed(BegunRange range, const RangeEnd& end) {
    range.event.span.endNs = end.ns;
    range.event.name = end.newName.value_or(range.event.name);
    range.arguments.update(end.arguments);
    m_writer.add(range.event, range.arguments);
}

void RangeMatcher::start(std::uint64_t id, BegunRange range) {
    if (const auto end = m_ends.extract(id)) {
        addClosed(std::move(range), end.mapped());
        return;
    }
    if (auto earlier = m_starts.extract(id)) {
        addNeverClosed(std::move(earlier.mapped()));
    }
    m_starts.emplace(id, std::move(range));
}

void RangeMatcher::end(std::uint64_t id, const RangeEnd& end) {
    if (auto range = m_starts.extract(id)) {
        addClosed(std::move(range.mapped()), end);
    } else if (!m_ends.try_emplace(id, end).second) {
        ++m_endsWithoutStart;
    }
}

void RangeMatcher::finish(std::int64_t lastNs, std::string_view where) {
    for (auto& entry : m_starts) {
        m_neverClosed.push_back(std::move(entry.second));
    }
    std::ranges::stable_sort(m_neverClosed, {}, [](const BegunRange& range) { return range.event.span.startNs; });
    lastNs = m_neverClosed.empty() ? lastNs : std::max(lastNs, m_neverClosed.back().event.span.startNs);
    for (BegunRange& range : m_neverClosed) {
        range.event.kind = EventKind::OpenRange;
        addClosed(std::move(range), {lastNs});
    }
    if (const std::int64_t open = std::ssize(m_neverClosed); open > 0) {
        m_writer.report({Severity::Warning, "open_ranges",
                         fmt::format("{} never ended{}. Such ranges are drawn open and left out of the totals.",
                                     counted(open, "range"), where),
                         open});
    }
    if (const std::int64_t orphans = m_endsWithoutStart + std::ssize(m_ends); orphans > 0) {
        m_writer.report({Severity::Warning, "unmatched_range_ends",
                         fmt::format("Left out: {} with no start{}.", counted(orphans, "range end"), where), orphans});
    }
}

} // namespace wg
