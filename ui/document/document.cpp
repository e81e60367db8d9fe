#include "ui/document/document.h"

namespace wg::ui {

Document::Document(SessionPtr session)
    : m_session(std::move(session)), m_summary(summarise(*m_session)), m_reader(makeReader()), m_saver(makeReader()) {}

ReaderQueue Document::makeReader() {
    return {m_session, [this](const QString& message) { Q_EMIT failed(message); }};
}

void Document::selectEvent(EventId id, Reveal reveal) {
    selectFound([id](SessionReader&) { return id; }, reveal);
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

void Document::saveAs(const std::filesystem::path& output, const Progress& progress,
                      const std::function<void(const QString&)>& done) {
    m_saver.post(
        [output, progress](SessionReader& reader) {
            try {
                reader.saveAs(output, true, progress);
                return QString();
            } catch (const std::exception& failure) {
                return QString::fromUtf8(failure.what());
            }
        },
        done);
}

void Document::selectName(NameId name) {
    if (m_selection && m_selection->event.name != name) {
        deselectEvent();
    }
    std::vector<bool> names(catalog().names.size());
    names[indexOf(name)] = true;
    setHighlight(std::move(names));
    focusName(name);
}

void Document::focusName(NameId name) {
    if (std::exchange(m_focusedName, name) != name) {
        Q_EMIT focusedNameChanged();
    }
}

void Document::setHighlight(std::vector<bool> names) {
    if (names != m_highlight) {
        m_highlight = std::move(names);
        Q_EMIT highlightChanged();
    }
}

void Document::selectRange(std::optional<TimeSpan> range) {
    if (std::exchange(m_range, range) != range) {
        Q_EMIT rangeChanged();
    }
}

} // namespace wg::ui
