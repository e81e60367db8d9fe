#include "core/import/open.h"

#include "core/import/detect.h"
#include "core/import/import.h"
#include "core/import/import_cache.h"
#include "core/import/spool/leftover_spools.h"

namespace fs = std::filesystem;

namespace wg {

namespace {

SessionPtr importForNow(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress) {
    TempFolder home = TempFolder::inSystemTemp();
    const fs::path store = home.path() / "import.wgdb";
    importFiles(paths, store, true, progress);
    return loadSession(store, name, std::move(home));
}

} // namespace

SessionPtr openSession(const fs::path& path, const Progress& progress) {
    const Format format = leftoverSpoolsOf(path) ? Format::SpoolFolder : detectFormat(path);
    if (format == Format::Session && hasCurrentIndex(Database(path, Database::Mode::Read))) {
        return loadSession(path, path);
    }
    const ImportCache cache = ImportCache::ofUser();
    if (format == Format::SpoolFolder || !cache.isUsable()) {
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
