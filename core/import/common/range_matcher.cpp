#include "core/import/common/range_matcher.h"

#include "core/base/text.h"

namespace wg {

void RangeMatcher::addClosed(Event range, End end) {
    range.span.endNs = end.ns;
    range.name = end.newName.value_or(range.name);
    m_writer.add(range);
}

void RangeMatcher::start(std::uint64_t id, const Event& range) {
    if (const auto end = m_ends.extract(id)) {
        addClosed(range, end.mapped());
    } else if (const auto [earlier, isNew] = m_starts.try_emplace(id, range); !isNew) {
        m_neverClosed.push_back(std::exchange(earlier->second, range));
    }
}

void RangeMatcher::end(std::uint64_t id, std::int64_t endNs, std::optional<NameId> newName) {
    if (const auto range = m_starts.extract(id)) {
        addClosed(range.mapped(), {endNs, newName});
    } else if (!m_ends.try_emplace(id, End{endNs, newName}).second) {
        ++m_endsWithoutStart;
    }
}

void RangeMatcher::finish(std::int64_t lastNs, std::string_view where) {
    for (const auto& entry : m_starts) {
        m_neverClosed.push_back(entry.second);
    }
    std::ranges::stable_sort(m_neverClosed, {}, [](const Event& range) { return range.span.startNs; });
    lastNs = m_neverClosed.empty() ? lastNs : std::max(lastNs, m_neverClosed.back().span.startNs);
    for (Event& range : m_neverClosed) {
        range.kind = EventKind::OpenRange;
        addClosed(range, {lastNs});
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
