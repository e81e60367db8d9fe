#include "ui/timeline/match_marks.h"

#include "core/timeline/match_columns.h"

namespace wg::ui {

MatchMarks::MatchMarks(Document& document) : m_document(document), m_reader(document.makeReader()) {
    connect(&document, &Document::highlightChanged, this, [this] {
        m_reader.cancelAll();
        m_times.clear();
        m_asked.reset();
        Q_EMIT changed();
    });
}

const std::vector<std::int64_t>& MatchMarks::timesFor(const Viewport& viewport) {
    if (m_document.hasHighlight() && std::exchange(m_asked, viewport) != viewport) {
        m_reader.replace([matches = m_document.highlight(),
                          viewport](SessionReader& reader) { return matchTimes(reader, matches, viewport); },
                         [this](std::vector<std::int64_t> times) {
                             m_times = std::move(times);
                             Q_EMIT changed();
                         });
    }
    return m_times;
}

} // namespace wg::ui
