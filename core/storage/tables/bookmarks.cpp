#include "core/storage/tables/bookmarks.h"

#include "core/base/files.h"
#include "core/base/text.h"

namespace wg {

std::vector<Bookmark> readBookmarks(const Database& database) {
    std::vector<Bookmark> bookmarks;
    for (auto row = database.prepare("SELECT name, start_ns, max(start_ns, end_ns) FROM wg_bookmarks ORDER BY 2, 3, 1");
         row.step();) {
        bookmarks.push_back(
            {validUtf8(row.text(0)), {row.id<std::int64_t>(1, kMaxSessionNs), row.id<std::int64_t>(2, kMaxSessionNs)}});
    }
    return bookmarks;
}

void insertBookmark(const Database& database, const Bookmark& bookmark) {
    database.prepare("INSERT OR IGNORE INTO wg_bookmarks VALUES (?, ?, ?)")
        .run(bookmark.name, bookmark.span.startNs, bookmark.span.endNs);
}

std::vector<Bookmark> editBookmarks(const std::filesystem::path& session, const std::optional<Bookmark>& removed,
                                    const std::optional<Bookmark>& added) {
    // Throws if the file has gone, where opening it would create an empty one.
    readHead(session, 1);
    const Database database(session, Database::Mode::Write);
    database.execute("BEGIN IMMEDIATE");
    if (removed) {
        database.prepare("DELETE FROM wg_bookmarks WHERE name = ? AND start_ns = ? AND end_ns = ?")
            .run(removed->name, removed->span.startNs, removed->span.endNs);
    }
    if (added) {
        insertBookmark(database, *added);
    }
    database.execute("COMMIT");
    return readBookmarks(database);
}

} // namespace wg
