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

/// Opens what `write` makes: from its `entry` in the cache, or with none from a folder that goes with the session.
SessionPtr openWritten(const ImportCache& cache, const std::optional<fs::path>& entry, const fs::path& name,
                       const std::function<void(const fs::path& output)>& write) {
    if (!entry) {
        TempFolder home = TempFolder::inSystemTemp();
        const fs::path store = home.path() / "import.wgdb";
        write(store);
        return loadSession(store, name, std::move(home));
    }
    if (SessionPtr session = loadCached(cache, *entry, name)) {
        return session;
    }
    write(*entry);
    cache.trim(*entry);
    return loadSession(*entry, name, std::nullopt, Database::Mode::ReadDerived);
}

SessionPtr openImport(const std::vector<fs::path>& paths, const fs::path& name, const Progress& progress,
                      ImportPreview* preview) {
    const ImportCache cache = ImportCache::ofUser();
    const bool isKept = canBeCached(paths) && cache.isUsable();
    return openWritten(cache, isKept ? std::optional(cache.entryFor(paths)) : std::nullopt, name,
                       [&](const fs::path& output) { importFiles(paths, output, true, progress, {}, preview); });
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

SessionPtr openSession(const fs::path& path, const Progress& progress, ImportPreview* preview) {
    return opensAsItIs(path) ? loadSession(path, path) : openImport({path}, withOwnName(path), progress, preview);
}

SessionPtr openTogether(const std::vector<fs::path>& paths, const Progress& progress, ImportPreview* preview) {
    return paths.size() == 1 ? openSession(paths.front(), progress, preview)
                             : openImport(paths, nameOfAll(paths), progress, preview);
}

SessionPtr openShifted(const Session& session, const ClockShift& clocks, const Progress& progress) {
    const ImportCache cache = ImportCache::ofUser();
    const bool isKept = !session.temporaryHome && cache.isUsable();
    const auto entry = isKept ? std::optional(cache.entryForShifted(session, clocks.offsetsNs)) : std::nullopt;
    return openWritten(cache, entry, session.sourcePath, [&](const fs::path& output) {
        const StagedFile staged(output, true);
        importShifted(session.storePath, clocks, staged.path(), staged.scratchFolder(), progress);
        staged.commit();
    });
}

} // namespace wg
