#pragma once

#include "core/timeline/viewport.h"
#include "ui/document/document.h"

namespace wg::ui {

/// Where the highlighted events are, a mark for each pixel column, found off the GUI thread.
class MatchMarks : public QObject {
    Q_OBJECT

public:
    explicit MatchMarks(Document& document);

    /// The best known so far; if they are for another view, better ones are fetched.
    const std::vector<std::int64_t>& timesFor(const Viewport& viewport);

Q_SIGNALS:
    void changed();

private:
    const Document& m_document;
    std::vector<std::int64_t> m_times;
    std::optional<Viewport> m_asked;
    ReaderQueue m_reader;
};

} // namespace wg::ui
