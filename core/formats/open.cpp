#include "core/formats/open.h"

#include "core/formats/detect.h"
#include "core/formats/import.h"
#include "core/formats/import_cache.h"

namespace fs = std::filesystem;

namespace wg {

SessionPtr openSession(const fs::path& path, const Progress& progress) {
    const Format format = detectFormat(path);
    if (format == Format::Session && hasCurrentIndex(Database(path, Database::Mode::Read))) {
        return loadSession(path, path);
    }
    const ImportCache cache = ImportCache::ofUser();
    if (format == Format::SpoolFolder || !cache.isUsable()) {
        TempFolder home = TempFolder::inSystemTemp();
        const fs::path store = home.path() / "import.wgdb";
        importFiles({path}, store, true, progress);
        return loadSession(store, path, std::move(home));
    }
    const fs::path store = cache.entryFor(path);
    if (cache.use(store)) {
        try {
            return loadSession(store, path);
        } catch (const Error&) {
            // A damaged entry is replaced below.
        }
    }
    importFiles({path}, store, true, progress);
    cache.trim(store);
    return loadSession(store, path);
}

} // namespace wg
