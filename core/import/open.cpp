#include "core/import/open.h"

#include "core/import/formats.h"
#include "core/import/import.h"
#include "core/import/import_cache.h"
#include "core/import/session/session_format.h"
#include "core/import/spool/spool_format.h"
#include "core/storage/tables/migration.h"

namespace fs = std::filesystem;

namespace wg {

namespace {

bool opensAsItIs(const fs::path& session) {
    const Database database(session, Database::Mode::Read);
    return isOfCurrentFormat(database) && hasCurrentIndex(database);
}

SessionPtr importForNow(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress) {
    TempFolder home = TempFolder::inSystemTemp();
    const fs::path store = home.path() / "import.wgdb";
    importFiles(paths, store, true, progress);
    return loadSession(store, name, std::move(home));
}

} // namespace

SessionPtr openSession(const fs::path& path, const Progress& progress) {
    const FileFormat* format = &detectFormat(path);
    if (format == &kSessionFormat && opensAsItIs(path)) {
        return loadSession(path, path);
    }
    const ImportCache cache = ImportCache::ofUser();
    if (format == &kSpoolFormat || !cache.isUsable()) {
        return importForNow({path}, path, progress);
    }
    const fs::path store = cache.entryFor(path);
    if (cache.use(store)) {
        try {
            return loadSession(store, path);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
            // A damaged entry is replaced below.
        }
    }
    importFiles({path}, store, true, progress);
    cache.trim(store);
    return loadSession(store, path);
}

SessionPtr openTogether(const std::vector<fs::path>& paths, const Progress& progress) {
    if (paths.size() == 1) {
        return openSession(paths.front(), progress);
    }
    const fs::path& first = paths.front();
    return importForNow(
        paths, first.parent_path() / fmt::format("{} and {} more", first.stem().string(), paths.size() - 1), progress);
}

} // namespace wg
