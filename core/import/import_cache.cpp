#include "core/import/import_cache.h"

#include "core/base/files.h"
#include "core/storage/index/index_top.h"
#include "core/storage/tables/schema.h"

#include <chrono>
#include <cstdlib>

namespace fs = std::filesystem;

namespace wg {
namespace {

/// Raise it when an importer starts to give another result for the same file.
constexpr int kImporterVersion = 6;
constexpr std::size_t kHashDigits = 16;
/// An import that was killed leaves its staging folder behind.
constexpr std::chrono::hours kAbandonedAfter{24};

std::string hashOf(const std::string& text) {
    return fmt::format("{:0{}x}", std::hash<std::string>()(text), kHashDigits);
}

fs::path environmentPath(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

} // namespace

ImportCache::ImportCache(fs::path folder, std::uintmax_t maxBytes)
    : m_folder(std::move(folder)), m_maxBytes(maxBytes) {}

ImportCache ImportCache::ofUser() {
    const fs::path configured = environmentPath("XDG_CACHE_HOME");
    return {(configured.empty() ? environmentPath("HOME") / ".cache" : configured) / "warpglass" / "imports",
            kDefaultMaxBytes};
}

bool ImportCache::isUsable() const {
    try {
        if (m_folder.is_absolute()) {
            fs::create_directories(m_folder);
            TempFolder::beside(m_folder / "probe");
        }
        return m_folder.is_absolute();
    } catch (const std::runtime_error&) {
        return false;
    }
}

fs::path ImportCache::entryFor(const fs::path& source) const {
    // The head holds SQLite's change counter, which catches a rewrite that kept the size and the time.
    const std::string state = fmt::format(
        "{} {} {} {} {} {} {}", WARPGLASS_VERSION, kImporterVersion, kFormatVersion, kIndexVersion,
        fs::file_size(source), fs::last_write_time(source).time_since_epoch().count(), readHead(source, 65536));
    return m_folder / fmt::format("{}-{}.wgdb", hashOf(fs::canonical(source).string()), hashOf(state));
}

bool ImportCache::use(const fs::path& entry) const {
    std::error_code error;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
    return !error;
}

void ImportCache::trim(const fs::path& kept) const {
    // Other processes add and remove entries meanwhile, so no failure here matters.
    std::error_code ignored;
    const std::string sameSource = kept.filename().string().substr(0, kHashDigits);
    std::vector<std::pair<fs::file_time_type, fs::path>> others;
    for (const fs::directory_entry& entry : fs::directory_iterator(m_folder, ignored)) {
        const fs::file_time_type used = entry.last_write_time(ignored);
        if (entry.is_directory(ignored)) {
            if (!ignored && used < fs::file_time_type::clock::now() - kAbandonedAfter) {
                fs::remove_all(entry, ignored);
            }
        } else if (entry.path() != kept) {
            others.emplace_back(used, entry.path());
        }
    }
    std::ranges::sort(others, std::greater());
    std::uintmax_t usedBytes = fs::file_size(kept, ignored);
    for (const auto& [used, path] : others) {
        const bool isOutdated = path.filename().string().starts_with(sameSource);
        const std::uintmax_t bytes = fs::file_size(path, ignored);
        usedBytes += isOutdated || ignored ? 0 : bytes;
        if (isOutdated || usedBytes > m_maxBytes) {
            fs::remove(path, ignored);
        }
    }
}

} // namespace wg
