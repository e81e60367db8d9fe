#pragma once

#include <cstdint>
#include <filesystem>

namespace wg {

/// Keeps the imports of other tools' files, so that only the first opening is slow.
class ImportCache {
public:
    static constexpr std::uintmax_t kDefaultMaxBytes = std::uintmax_t{10} << 30U;

    ImportCache(std::filesystem::path folder, std::uintmax_t maxBytes);
    /// Under XDG_CACHE_HOME.
    static ImportCache ofUser();

    /// False where the folder cannot be written, as in a container with no home.
    [[nodiscard]] bool isUsable() const;
    /// Where the import of `source` belongs. It changes with the file and with the importer.
    [[nodiscard]] std::filesystem::path entryFor(const std::filesystem::path& source) const;
    /// Marks an entry as just used. False if it does not exist.
    [[nodiscard]] bool use(const std::filesystem::path& entry) const;
    /// Removes outdated imports of the same file as `kept`, then the least recently used until the rest fit.
    void trim(const std::filesystem::path& kept) const;

private:
    std::filesystem::path m_folder;
    std::uintmax_t m_maxBytes;
};

} // namespace wg
