#pragma once

#include "core/storage/tables/sqlite.h"

#include <vector>

namespace wg {

/// A moment or a measured stretch that the user has named.
struct Bookmark {
    std::string name;
    TimeSpan span;

    bool operator==(const Bookmark&) const = default;
};

/// In time order.
std::vector<Bookmark> readBookmarks(const Database& database);
void insertBookmark(const Database& database, const Bookmark& bookmark);

/// Takes one bookmark out of a session file, puts one in, or both, and returns all that it then has. It changes nothing
/// else, so two windows on one file keep each other's bookmarks.
std::vector<Bookmark> editBookmarks(const std::filesystem::path& session, const std::optional<Bookmark>& removed,
                                    const std::optional<Bookmark>& added);

} // namespace wg
