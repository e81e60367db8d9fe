#pragma once

#include <filesystem>
#include <string_view>

namespace wg::test {

/// Changes cells of a database as the bytes say. Changing the file's own bytes would mostly test SQLite.
void editDatabase(const std::filesystem::path& path, std::string_view edits);

} // namespace wg::test
