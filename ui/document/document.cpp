#include "ui/document/document.h"

#include "core/analysis/collectives/alignment.h"
#include "core/base/installation.h"
#include "ui/common/text.h"
#include "ui/document/explainer.h"

#include <QDir>
#include <QFileInfo>

namespace wg::ui {

Document::Document(SessionPtr session, collectives::Clocks clocks)
    : m_session(std::move(session)), m_clocks(clocks), m_summary(summarise(*m_session)),
      m_bookmarks(m_session->bookmarks), m_reader(makeReader()), m_rangeReader(makeReader()), m_saver(makeReader()) {
    const QFileInfo file(qs(m_session->sourcePath));
    if (!m_session->isImported() && !installation::isDemo(m_session->sourcePath) && file.isWritable() &&
        QFileInfo(file.path()).isWritable()) {
        m_ownFile = m_session->sourcePath;
    }
}

Document::~Document() = default;

void Document::beginAnalysis() {
    m_explainer = std::make_unique<Explainer>(m_session);
    connect(m_explainer.get(), &Explainer::changed, this, &Document::analysisChanged);
    connect(m_explainer.get(), &Explainer::highlightsChanged, this, &Document::analysisChanged);
}

void Document::readJob() {
    if (m_jobReader) {
        return;
    }
    m_jobReader.emplace(m_session, [this](const QString& message) { Q_EMIT failed(message); })
        .post(
            [](SessionReader& reader) {
                return std::make_shared<const JobMaps>(collectives::jobOf(reader, cancelledWith(reader)));
            },
            [this](JobMapsPtr job) {
                m_job = std::move(job);
                Q_EMIT jobRead();
            });
}

ReaderQueue Document::makeReader() {
    return {m_session, [this](const QString& message) { Q_EMIT failed(message); }};
}

void Document::setBaseline(const SessionPtr& baseline) {
    if (std::exchange(m_baseline, baseline) != baseline) {
        Q_EMIT baselineChanged();
    }
}

void Document::selectEvent(EventId id, Reveal reveal) {
    if (m_session->hasTimeline()) {
        selectFound([id](SessionReader&) { return id; }, reveal);
    }
}

void Document::selectFound(Finder find, Reveal reveal) {
    m_reader.replace(
        [find = std::move(find)](SessionReader& reader) {
            const std::optional<EventId> id = find(reader);
            return id ? std::optional(describeEvent(reader, *id)) : std::nullopt;
        },
        [this, reveal](std::optional<EventDetails> details) {
            if (!details) {
                return;
            }
            m_selection = std::move(details);
            focusName(m_selection->event.name);
            Q_EMIT selectionChanged();
            if (reveal == Reveal::Yes) {
                Q_EMIT revealRequested();
            }
        });
}

void Document::deselectEvent() {
    m_reader.cancelAll();
    if (std::exchange(m_selection, std::nullopt)) {
        Q_EMIT selectionChanged();
    }
}

void Document::write(std::function<void(SessionReader&)> job, const std::function<void(const QString&)>& done) {
    m_saver.post(
        [job = std::move(job)](SessionReader& reader) {
            try {
                job(reader);
                return QString();
            } catch (const std::exception& failure) {
                return QString::fromUtf8(failure.what());
            }
        },
        done);
}

void Document::whenSaved(const std::function<void()>& then) {
    if (m_ownFile.empty()) {
        Q_EMIT saveNeeded(then);
    } else {
        then();
    }
}

void Document::askToCollect(MetricRequest request) {
    if (m_selection && m_selection->event.name == request.onlyKernel) {
        request.fromLaunch = m_selection->event.id;
    }
    Q_EMIT collectionRequested(request);
}

void Document::editBookmarks(const std::optional<Bookmark>& removed, const std::optional<Bookmark>& added) {
    // On the GUI thread: it is one small write, and quitting straight afterwards must not lose it.
    try {
        m_bookmarks = wg::editBookmarks(m_ownFile, removed, added);
        Q_EMIT bookmarksChanged();
    } catch (const Error& error) {
        Q_EMIT failed(tr("%1 The bookmark was not saved; use Save As to make a copy that you can add bookmarks to.")
                          .arg(error.what()));
    }
}

void Document::selectName(NameId name) {
    if (m_selection && m_selection->event.name != name) {
        deselectEvent();
    }
    std::vector<bool> names(catalog().names.size());
    names[indexOf(name)] = true;
    setHighlight({.names = std::move(names)});
    focusName(name);
}

void Document::focusName(NameId name) {
    if (std::exchange(m_focusedName, name) != name) {
        Q_EMIT focusedNameChanged();
    }
}

void Document::setHighlight(EventFilter highlight) {
    if (m_explainer && !m_explainer->highlights().empty()) {
        m_explainer->setHighlights({});
    }
    if (highlight.names != m_highlight.names || highlight.events != m_highlight.events) {
        m_highlight = std::move(highlight);
        Q_EMIT highlightChanged();
    }
}

void Document::selectRange(std::optional<TimeSpan> range) {
    const std::optional<TimeSpan> followed = followedRange();
    if (std::exchange(m_range, range) == range) {
        return;
    }
    summariseSelectedRange();
    Q_EMIT rangeChanged();
    if (followed != followedRange()) {
        Q_EMIT followedRangeChanged();
    }
}

void Document::revealRange(TimeSpan range) {
    selectRange(range);
    Q_EMIT rangeRevealRequested(range);
}

void Document::summariseSelectedRange() {
    const auto show = [this](std::optional<RangeSummary> summary) {
        m_rangeSummary = std::move(summary);
        Q_EMIT rangeSummaryChanged();
    };
    m_rangeReader.cancelAll();
    if (!m_range || m_range->durationNs() == 0) {
        show(std::nullopt);
        return;
    }
    m_rangeReader.post([range = *m_range](SessionReader& reader) { return summariseRange(reader, range); },
                       [this, show](const RangeSummary& totals) {
                           m_rangeReader.post([totals](SessionReader& reader) { return withSpread(reader, totals); },
                                              show);
                           show(totals);
                       });
}

std::optional<TimeSpan> Document::followedRange() const {
    return m_followsRange && m_range && m_range->durationNs() > 0 ? m_range : std::nullopt;
}

void Document::setFollowsRange(bool follows) {
    m_followsRange = follows;
    Q_EMIT followedRangeChanged();
}

} // namespace wg::ui
