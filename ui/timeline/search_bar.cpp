#include "ui/timeline/search_bar.h"

#include "core/storage/event_filter.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QToolBar>

namespace wg::ui {
namespace {

EventFilter findMatches(SessionReader& reader, const QRegularExpression& pattern, bool mayMatchNumbers) {
    EventFilter matches;
    for (const Name& name : reader.session().catalog.names) {
        reader.database().throwIfCancelled();
        matches.names.push_back(qs(name.brief).contains(pattern) ||
                                (name.full != name.brief && qs(name.full).contains(pattern)));
    }
    // Nearly every event has the same keys, so they count only where they are asked for.
    const bool looksAtKeys = pattern.pattern().contains('=');
    matches.events = eventsWithArgument(reader, [&](const Argument& argument) {
        const bool isNumber =
            std::holds_alternative<std::int64_t>(argument.value) || std::holds_alternative<double>(argument.value);
        if (isNumber && !mayMatchNumbers) {
            return false;
        }
        return qs((looksAtKeys ? std::string(argument.key) + '=' : std::string()) + textOf(argument.value))
            .contains(pattern);
    });
    return matches;
}

} // namespace

SearchBar::SearchBar(TimelineView& view, QToolBar& bar, QMenu& menu)
    : m_view(view), m_document(view.scene().document()), m_field(filterField(tr("Find (Ctrl+F)"))),
      m_isRegex(new QAction(tr("Find by Regular Expression"), this)), m_count(plainLabel({}, "faint")),
      m_reader(m_document.makeReader()) {
    menu.addSeparator();
    QAction* find = menu.addAction(icon("search"), tr("Find…"), this, [this] {
        m_field->setFocus();
        m_field->selectAll();
    });
    QAction* previous =
        menu.addAction(icon("previous"), tr("Previous Match"), this, [this] { step(Direction::Earlier); });
    QAction* next = menu.addAction(icon("next"), tr("Next Match"), this, [this] { step(Direction::Later); });
    menu.addAction(m_isRegex);
    find->setShortcuts({QKeySequence::Find, Qt::Key_Slash});
    previous->setShortcuts({Qt::SHIFT | Qt::Key_F3, Qt::SHIFT | Qt::Key_N});
    next->setShortcuts({Qt::Key_F3, Qt::Key_N});
    m_isRegex->setShortcut(Qt::ALT | Qt::Key_X);
    m_isRegex->setCheckable(true);
    m_isRegex->setIconText(".*");
    m_isRegex->setToolTip(m_isRegex->text());
    view.addActions({find, previous, next, m_isRegex});
    for (const Direction direction : {Direction::Earlier, Direction::Later}) {
        const Qt::KeyboardModifiers shift = direction == Direction::Earlier ? Qt::ShiftModifier : Qt::NoModifier;
        QAction* enter = m_field->QWidget::addAction({}, this, [this, direction] { step(direction); });
        enter->setShortcuts({shift | Qt::Key_Return, shift | Qt::Key_Enter});
        enter->setShortcutContext(Qt::WidgetShortcut);
        view.addAction(enter);
    }

    m_field->setToolTip(
        tr("Searches the names of events and the values of their arguments. Type key=value to search one argument."));
    m_count->setIndent(6);
    m_count->setAccessibleName(tr("Matches"));
    bar.addSeparator();
    bar.addWidget(m_field);
    bar.addActions({m_isRegex, previous, next});
    bar.addWidget(m_count);
    connect(m_field, &QLineEdit::textChanged, this, &SearchBar::search);
    connect(m_isRegex, &QAction::toggled, this, &SearchBar::search);
    connect(&m_document, &Document::highlightChanged, this, &SearchBar::onHighlightChanged);
}

void SearchBar::search() {
    const QString text = m_field->text();
    const QRegularExpression pattern(m_isRegex->isChecked() ? text : QRegularExpression::escape(text),
                                     QRegularExpression::CaseInsensitiveOption);
    markInvalid(*m_field, !pattern.isValid());
    m_reader.cancelAll();
    m_isSearching = pattern.isValid() && !text.isEmpty();
    m_pendingStep.reset();
    if (!m_isSearching) {
        const QScopedValueRollback guard(m_isApplying, true);
        m_document.setHighlight({});
        m_count->setText(pattern.isValid() ? QString() : pattern.errorString());
        return;
    }
    const bool mayMatchNumbers = m_isRegex->isChecked() || text.contains(QRegularExpression("[0-9=]"));
    m_reader.post([=](SessionReader& reader) { return findMatches(reader, pattern, mayMatchNumbers); },
                  [this](EventFilter matches) {
                      const QScopedValueRollback guard(m_isApplying, true);
                      m_isSearching = false;
                      m_document.setHighlight(std::move(matches));
                      onHighlightChanged();
                      if (const std::optional<Direction> direction = std::exchange(m_pendingStep, std::nullopt)) {
                          step(*direction);
                      }
                  });
}

void SearchBar::onHighlightChanged() {
    m_reader.cancelAll();
    m_isSearching = false;
    if (!m_isApplying) {
        // Something else has taken the highlight over, so the text would mislead.
        const QSignalBlocker quiet(m_field);
        m_field->clear();
    }
    m_count->clear();
    if (m_document.hasHighlight()) {
        m_reader.post(
            [matches = m_document.highlight()](SessionReader& reader) { return countAllowed(reader, matches); },
            [this](std::int64_t count) {
                m_count->setText(count == 0 ? tr("No match") : tr("Matches: %1").arg(countText(count)));
            });
    }
}

void SearchBar::step(Direction direction) {
    if (m_isSearching) {
        m_pendingStep = direction;
        return;
    }
    if (!m_document.hasHighlight()) {
        return;
    }
    const bool isLater = direction == Direction::Later;
    const TimeSpan view = m_view.scene().viewport().span();
    const std::optional<EventDetails>& selection = m_document.selection();
    // From the selection; without one, the first match is the one nearest the edge of the view.
    const TimeSpan from =
        selection ? selection->event.span : TimeSpan{isLater ? view.startNs : view.endNs, kMaxSessionNs};
    const EventId id = selection ? selection->event.id : EventId();
    const std::int64_t skipped = selection && isLater ? 1 : 0;
    m_document.selectFound(
        [=, filter = m_document.highlight()](SessionReader& reader) {
            std::optional<IndexEntry> match =
                findAllowed(reader, filter, reader.order().positionOf(from, id) + skipped, direction);
            if (!match) {
                match = findAllowed(reader, filter, isLater ? 0 : reader.session().index.events, direction);
            }
            return match ? std::optional(match->id) : std::nullopt;
        },
        Reveal::Yes);
}

} // namespace wg::ui
