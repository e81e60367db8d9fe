#pragma once

#include <filesystem>
#include <memory>
#include <span>

struct gzFile_s; // NOLINT(readability-identifier-naming)

namespace wg {

/// Reads a file, unpacking it on the way if it is gzip.
class GzipReader {
public:
    explicit GzipReader(const std::filesystem::path& path);

    /// Fills `buffer` unless the data ends, or turns out to be cut or damaged.
    std::size_t read(std::span<char> buffer);
    [[nodiscard]] bool isBroken() const { return m_isBroken; }
    /// From 0 to 1.
    [[nodiscard]] double shareRead() const;

private:
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> m_file;
    std::int64_t m_fileBytes;
    bool m_isBroken = false;
};

} // namespace wg
