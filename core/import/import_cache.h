#pragma once

#include "core/base/scratch_file.h"
#include "core/storage/session.h"

namespace wg {

/// Keeps the imports of other tools' files, and what is derived from sessions, so that only the first time is slow. It
/// is private to its user.
class ImportCache {
public:
    static constexpr std::uintmax_t kDefaultMaxBytes = std::uintmax_t{10} << 30U;

    ImportCache(std::filesystem::path folder, std::uintmax_t maxBytes);
    /// Under XDG_CACHE_HOME.
    static ImportCache ofUser();

    /// False where the folder cannot be written, as in a container with no home.
    [[nodiscard]] bool isUsable() const;
    /// Where the import of these files and folders belongs. It changes with any file and with the importer.
    [[nodiscard]] std::filesystem::path entryFor(std::span<const std::filesystem::path> sources) const;
    /// Where a copy of a session belongs that has these offsets of its clocks.
    [[nodiscard]] std::filesystem::path entryForShifted(const Session& session,
                                                        std::span<const std::int64_t> offsetsNs) const;
    /// For large files. It is in the cache if that is usable, since the system's may be held in memory.
    [[nodiscard]] TempFolder newScratchFolder() const;
    [[nodiscard]] ScratchFile newScratchFile() const;
    /// Marks an entry as just used. False if it does not exist, or is small enough to be checked and is damaged.
    [[nodiscard]] bool use(const std::filesystem::path& entry) const;
    /// Removes outdated imports of the same file as `kept`, then the least recently used until the rest fit.
    void trim(const std::filesystem::path& kept) const;

    /// Does nothing if the cache cannot be written.
    void keepDerived(const Session& session, const std::string& name, Bytes bytes) const;
    /// Empty if it is missing or damaged.
    [[nodiscard]] std::optional<std::vector<std::uint8_t>> findDerived(const Session& session,
                                                                       const std::string& name) const;
    /// The same, of files that were not made a session.
    void keepDerived(std::span<const std::filesystem::path> sources, const std::string& name, Bytes bytes) const;
    [[nodiscard]] std::optional<std::vector<std::uint8_t>> findDerived(std::span<const std::filesystem::path> sources,
                                                                       const std::string& name) const;

private:
    void keep(const std::filesystem::path& file, Bytes bytes, std::uint64_t stamp) const;
    [[nodiscard]] std::filesystem::path derivedFileOf(const Session& session, const std::string& name) const;

    std::filesystem::path m_folder;
    std::uintmax_t m_maxBytes;
};

} // namespace wg
