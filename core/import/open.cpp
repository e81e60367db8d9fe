#include "core/import/open.h"

#include "core/import/formats.h"
#include "core/import/import.h"
#include "core/import/import_cache.h"
#include "core/import/input_list.h"
#include "core/import/inputs/folder.h"
#include "core/import/session/session_format.h"
#include "core/import/spool/spool_format.h"
#include "core/storage/tables/migration.h"
#include "core/storage/tables/page_checksums.h"

namespace fs = std::filesystem;

namespace wg {

namespace {

SessionPtr importForNow(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress) {
    TempFolder home = TempFolder::inSystemTemp();
    const fs::path store = home.path() / "import.wgdb";
    importFiles(paths, store, true, progress);
    return loadSession(store, name, std::move(home));
}

/// Spools grow with no sign of it in their times.
bool holdsSpools(const fs::path& path) {
    return std::ranges::any_of(filesOf(path), [&path](const fs::path& file) {
        std::error_code ignored;
        return file == path ? kSpoolFormat.recognises({.path = file}) : fs::is_directory(file, ignored);
    });
}

/// Null if it has to be made again.
SessionPtr loadCached(const ImportCache& cache, const fs::path& entry, const fs::path& name) try {
    if (!cache.use(entry)) {
        return nullptr;
    }
    SessionPtr session = loadSession(entry, name, std::nullopt, Database::Mode::ReadDerived);
    // What kept a file from being read, such as a missing tool, may have been put right.
    return std::ranges::count(session->catalog.diagnostics, kFileNotRead, &Diagnostic::code) > 0 ? nullptr : session;
} catch (const Error&) {
    return nullptr;
}

SessionPtr openImport(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress) {
    const ImportCache cache = ImportCache::ofUser();
    if (!canBeCached(paths) || !cache.isUsable()) {
        return importForNow(paths, name, progress);
    }
    const fs::path entry = cache.entryFor(paths);
    if (SessionPtr session = loadCached(cache, entry, name)) {
        return session;
    }
    importFiles(paths, entry, true, progress);
    cache.trim(entry);
    return loadSession(entry, name, std::nullopt, Database::Mode::ReadDerived);
}

/// "traces" for "traces/", so that a folder has a title.
fs::path withOwnName(const fs::path& path) {
    if (path.has_filename() && path.filename() != "." && path.filename() != "..") {
        return path;
    }
    const fs::path whole = fs::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

} // namespace

bool opensAsItIs(const fs::path& path) {
    if (needsUnpacking(path) || &detectFormat(path) != &kSessionFormat) {
        return false;
    }
    const Database database(path, Database::Mode::Read);
    // After another program's change, the index may no longer fit the events.
    return isOfCurrentFormat(database) && hasCurrentIndex(database) && hasPageChecksums(database.handle());
}

bool canBeCached(const std::vector<fs::path>& paths) {
    return std::ranges::none_of(paths, holdsSpools);
}

fs::path nameOfAll(const std::vector<fs::path>& paths) {
    const fs::path first = withOwnName(paths.front());
    return paths.size() == 1
               ? first
               : first.parent_path() / fmt::format("{} and {} more", first.stem().string(), paths.size() - 1);
}

void checkCanBeOpened(const fs::path& path) {
    if (!needsUnpacking(path)) {
        detectFormat(path);
    }
}

SessionPtr openSession(const fs::path& path, const Progress& progress) {
    return opensAsItIs(path) ? loadSession(path, path) : openImport({path}, withOwnName(path), progress);
}

SessionPtr openTogether(const std::vector<fs::path>& paths, const Progress& progress) {
    return paths.size() == 1 ? openSession(paths.front(), progress) : openImport(paths, nameOfAll(paths), progress);
}

SessionPtr openShifted(const Session& session, const ClockShift& clocks, const Progress& progress) {
    const ImportCache cache = ImportCache::ofUser();
    if (session.temporaryHome || !cache.isUsable()) {
        TempFolder home = TempFolder::inSystemTemp();
        const fs::path store = home.path() / "import.wgdb";
        importShifted(session.storePath, clocks, store, home.path(), progress);
        return loadSession(store, session.sourcePath, std::move(home));
    }
    const fs::path entry = cache.entryForShifted(session, clocks.offsetsNs);
    if (SessionPtr shifted = loadCached(cache, entry, session.sourcePath)) {
        return shifted;
    }
    const StagedFile staged(entry, true);
    importShifted(session.storePath, clocks, staged.path(), staged.scratchFolder(), progress);
    staged.commit();
    cache.trim(entry);
    return loadSession(entry, session.sourcePath, std::nullopt, Database::Mode::ReadDerived);
}

} // namespace wg
