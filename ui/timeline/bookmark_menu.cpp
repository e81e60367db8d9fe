#include "ui/timeline/bookmark_menu.h"

#include "ui/common/text.h"

#include <QInputDialog>

namespace wg::ui {
namespace {

/// Stepping reaches the rest.
constexpr qsizetype kMostListed = 100;
constexpr int kWidestEntryPx = 400;

} // namespace

BookmarkMenu::BookmarkMenu(TimelineView& view)
    : QMenu(tr("&Bookmarks")), m_view(view), m_document(view.scene().document()),
      m_remove(new QAction(tr("Remove Bookmark"), this)) {

    addAction(tr("Add or Rename Bookmark…"), Qt::Key_M, this, [this] { askForName(current()); });
    addAction(m_remove);
    addAction(tr("Next Bookmark"), Qt::Key_B, this, [this] { step(Direction::Later); });
    addAction(tr("Previous Bookmark"), Qt::SHIFT | Qt::Key_B, this, [this] { step(Direction::Earlier); });
    m_remove->setShortcut(Qt::Key_Delete);
    view.addActions(actions());
    addSeparator();
    connect(m_remove, &QAction::triggered, this, [this] {
        m_document.whenSaved([this, bookmark = current()] { m_document.editBookmarks(bookmark, std::nullopt); });
    });
    connect(&m_document, &Document::bookmarksChanged, this, &BookmarkMenu::refresh);
    connect(&m_document, &Document::rangeChanged, this, [this] { m_remove->setEnabled(current().has_value()); });
    refresh();
}

std::optional<Bookmark> BookmarkMenu::current() const {
    for (const Bookmark& bookmark : m_document.bookmarks()) {
        if (bookmark.span == m_document.range()) {
            return bookmark;
        }
    }
    return std::nullopt;
}

void BookmarkMenu::refresh() {
    qDeleteAll(std::exchange(m_entries, {}));
    for (const Bookmark& bookmark : m_document.bookmarks()) {
        if (m_entries.size() < kMostListed) {
            const QString name =
                withoutMnemonic(fontMetrics().elidedText(oneLine(bookmark.name), Qt::ElideRight, kWidestEntryPx));
            const QString when = bookmark.span.durationNs() > 0 ? durationText(bookmark.span.durationNs())
                                                                : tr("at %1").arg(durationText(bookmark.span.startNs));
            m_entries << addAction(name + '\t' + when, this,
                                   [this, bookmark] { m_document.revealRange(bookmark.span); });
        }
    }
    m_remove->setEnabled(current().has_value());
}

void BookmarkMenu::askForName(const std::optional<Bookmark>& old) {
    const std::int64_t focusNs = m_view.scene().nsAt(m_view.focusX());
    const std::optional<EventDetails>& selection = m_document.selection();
    const TimeSpan span = m_document.range().value_or(selection ? selection->event.span : TimeSpan{focusNs, focusNs});
    m_document.whenSaved([this, old, span] {
        auto* dialog = new QInputDialog(&m_view);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setWindowTitle(tr("Bookmark"));
        dialog->setLabelText(tr("Name"));
        const QString suggestion = old ? qs(old->name) : tr("Bookmark %1").arg(m_document.bookmarks().size() + 1);
        dialog->setTextValue(suggestion);
        connect(dialog, &QInputDialog::textValueSelected, this, [this, old, span, suggestion](const QString& name) {
            m_document.editBookmarks(
                old, Bookmark{(name.trimmed().isEmpty() ? suggestion : name.trimmed()).toStdString(), span});
        });
        dialog->open();
    });
}

void BookmarkMenu::step(Direction direction) {
    const std::vector<Bookmark>& all = m_document.bookmarks();
    if (all.empty()) {
        return;
    }
    const std::optional<Bookmark> from = current();
    const std::ptrdiff_t count = std::ssize(all);
    const std::ptrdiff_t at = from                            ? std::ranges::find(all, *from) - all.begin()
                              : direction == Direction::Later ? count - 1
                                                              : 0;
    m_document.revealRange(
        all[static_cast<std::size_t>((at + (direction == Direction::Later ? 1 : count - 1)) % count)].span);
}

} // namespace wg::ui
