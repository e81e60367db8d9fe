#include "core/import/import_cache.h"

#include "core/base/checksum.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/import/inputs/folder.h"
#include "core/import/inputs/write_ahead_log.h"
#include "core/storage/index/index_top.h"
#include "core/storage/tables/page_checksums.h"
#include "core/storage/tables/schema.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

/// Raise it when an importer starts to give another result for the same file.
constexpr int kImporterVersion = 17;
constexpr std::size_t kHashDigits = 16;
constexpr std::size_t kHeadBytes = 65536;
constexpr std::string_view kProductFolder = "warpglass";
/// Checking a larger entry would slow every opening. There, damage is found by the read that meets it.
constexpr std::uintmax_t kMostCheckedBytes = std::uintmax_t{64} << 20U;
/// An import that was killed leaves its staging folder behind.
constexpr std::chrono::hours kAbandonedAfter{24};

std::string hashOf(const std::string& text) {
    return fmt::format("{:0{}x}", std::hash<std::string>()(text), kHashDigits);
}

fs::path environmentPath(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

/// False if it belongs to someone else, who could read and change what is put there.
bool makePrivate(const fs::path& folder) {
    struct stat status {};
    std::error_code ignored;
    fs::permissions(folder, fs::perms::owner_all, ignored);
    return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid();
}

/// The time of the last change of any kind also catches a rewrite that kept the size and set the old time again.
std::string stateOf(const fs::path& file) {
    struct stat status {};
    return stat(file.c_str(), &status) != 0 ? "absent"
                                            : fmt::format("{} {} {} {}", status.st_size, status.st_ino,
                                                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// A file can be replaced while its session is open, and an entry can be made again with more in it.
std::uint64_t stampOf(const Session& session) {
    return std::hash<std::string>()(
        fmt::format("{} {} {}", session.index.events, session.index.wallNs, session.index.gpuBusyNs));
}

std::optional<std::vector<std::uint8_t>> readChecked(const fs::path& path, std::uint64_t stamp) {
    std::ifstream file(path, std::ios::binary);
    std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    std::uint32_t checksum = 0;
    if (bytes.size() < sizeof(checksum)) {
        return std::nullopt;
    }
    std::memcpy(&checksum, &bytes[bytes.size() - sizeof(checksum)], sizeof(checksum));
    bytes.resize(bytes.size() - sizeof(checksum));
    return checksum == checksumOf(std::as_bytes(std::span(bytes)), stamp) ? std::optional(std::move(bytes))
                                                                          : std::nullopt;
}

} // namespace

ImportCache::ImportCache(fs::path folder, std::uintmax_t maxBytes)
    : m_folder(std::move(folder)), m_maxBytes(maxBytes) {}

ImportCache ImportCache::ofUser() {
    const fs::path configured = environmentPath("XDG_CACHE_HOME");
    return {(configured.empty() ? environmentPath("HOME") / ".cache" : configured) / kProductFolder / "imports",
            kDefaultMaxBytes};
}

bool ImportCache::isUsable() const try {
    if (!m_folder.is_absolute()) {
        return false;
    }
    fs::create_directories(m_folder);
    if ((m_folder.parent_path().filename() == kProductFolder && !makePrivate(m_folder.parent_path())) ||
        !makePrivate(m_folder)) {
        return false;
    }
    TempFolder::beside(m_folder / "probe");
    return true;
} catch (const std::runtime_error&) {
    return false;
}

fs::path ImportCache::entryFor(std::span<const fs::path> sources) const {
    std::string places;
    std::string state = fmt::format("{} {} {} {}", WARPGLASS_VERSION, kImporterVersion, kFormatVersion, kIndexVersion);
    for (const fs::path& source : sources) {
        std::error_code ignored;
        places += fs::weakly_canonical(source, ignored).string() + '\0';
        for (const fs::path& file : filesOf(source)) {
            state += fmt::format(" {} {} {}", file.filename().string(), stateOf(file), stateOf(writeAheadLogOf(file)));
        }
        // File times can be coarse. The head holds SQLite's count of changes.
        state += fs::is_regular_file(source, ignored) ? hashOf(readHead(source, kHeadBytes)) : "";
    }
    return m_folder / fmt::format("{}-{}.wgdb", hashOf(places), hashOf(state));
}

bool ImportCache::use(const fs::path& entry) const {
    std::error_code error;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
    return !error && (fs::file_size(entry, error) > kMostCheckedBytes || areAllPagesIntact(entry));
}

fs::path ImportCache::derivedFileOf(const Session& session, const std::string& name) const {
    fs::path file = session.isImported() ? session.storePath : entryFor({&session.storePath, 1});
    return file.replace_extension(name);
}

fs::path ImportCache::entryForShifted(const Session& session, std::span<const std::int64_t> offsetsNs) const {
    // It has a source of its own, so that it does not outdate the session that it is made from.
    const std::string own = derivedFileOf(session, "").filename();
    return m_folder / fmt::format("{}-{}.wgdb", hashOf(own.substr(0, kHashDigits)),
                                  hashOf(fmt::format("{} {} {}", own, stampOf(session), fmt::join(offsetsNs, " "))));
}

TempFolder ImportCache::newScratchFolder() const {
    return isUsable() ? TempFolder::beside(m_folder / "scratch") : TempFolder::inSystemTemp();
}

ScratchFile ImportCache::newScratchFile() const {
    return ScratchFile(newScratchFolder().path().parent_path(), "XDG_CACHE_HOME can name a folder with more room.");
}

void ImportCache::keepDerived(const Session& session, const std::string& name, Bytes bytes) const {
    keep(derivedFileOf(session, name), bytes, stampOf(session));
}

void ImportCache::keepDerived(std::span<const fs::path> sources, const std::string& name, Bytes bytes) const {
    keep(entryFor(sources).replace_extension(name), bytes, 0);
}

void ImportCache::keep(const fs::path& file, Bytes bytes, std::uint64_t stamp) const try {
    if (!isUsable()) {
        return;
    }
    const StagedFile staged(file, true);
    const std::uint32_t checksum = checksumOf(std::as_bytes(bytes), stamp);
    std::ofstream(staged.path(), std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes))
        .write(reinterpret_cast<const char*>(&checksum), sizeof(checksum));
    staged.commit();
    if (file.parent_path() == m_folder) {
        trim(file);
    }
} catch (const Error&) { // NOLINT(bugprone-empty-catch)
}

std::optional<std::vector<std::uint8_t>> ImportCache::findDerived(const Session& session,
                                                                  const std::string& name) const {
    return isUsable() ? readChecked(derivedFileOf(session, name), stampOf(session)) : std::nullopt;
}

std::optional<std::vector<std::uint8_t>> ImportCache::findDerived(std::span<const fs::path> sources,
                                                                  const std::string& name) const {
    return isUsable() ? readChecked(entryFor(sources).replace_extension(name), 0) : std::nullopt;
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
        } else if (entry.path().stem() != kept.stem()) {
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
