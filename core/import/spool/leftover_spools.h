#pragma once

#include <filesystem>
#include <optional>

namespace wg {

/// While a session is recorded, its spools lie beside it, in a folder of its name, this mark and a random id.
inline constexpr const char* kSpoolFolderMark = ".spool-";
/// In that folder: the file that the session replaces, until the session has events of its own.
inline constexpr const char* kReplacedFileName = "replaced.wgdb";

/// The id of such a folder, which its session stores.
std::string spoolIdOf(const std::filesystem::path& spoolFolder);

/// The folder of a session that was never finished. It holds all that the session does, and what followed.
std::optional<std::filesystem::path> leftoverSpoolsOf(const std::filesystem::path& session);

} // namespace wg
