#pragma once

#include <filesystem>
#include <fstream>

namespace wg {

/// Follows a file that another process appends to, and that need not exist yet.
class FileTail {
public:
    explicit FileTail(std::filesystem::path path) : m_path(std::move(path)) {}

    std::string read(std::size_t mostBytes) {
        std::string bytes(std::min(unreadBytes(), mostBytes), '\0');
        if (!bytes.empty()) {
            std::ifstream file(m_path);
            file.seekg(static_cast<std::streamoff>(m_offset)).read(bytes.data(), std::ssize(bytes));
            bytes.resize(static_cast<std::size_t>(file.gcount()));
            m_offset += bytes.size();
        }
        return bytes;
    }

    /// Gives the number of bytes that it passed over.
    std::size_t skipAllBut(std::size_t bytes) {
        const std::size_t skipped = std::max(unreadBytes(), bytes) - bytes;
        m_offset += skipped;
        return skipped;
    }

private:
    [[nodiscard]] std::size_t unreadBytes() const {
        std::error_code error;
        const std::size_t size = std::filesystem::file_size(m_path, error);
        return error ? 0 : std::max(size, m_offset) - m_offset;
    }

    std::filesystem::path m_path;
    std::size_t m_offset = 0;
};

} // namespace wg
