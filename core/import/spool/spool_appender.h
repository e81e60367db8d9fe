#pragma once

#include "collector/spool/reader.h"

// Writing spools from outside the program, where there is no need to map them.
namespace wg {

template <typename Value>
std::string_view bytesOf(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// False, with nothing added, if `records` would no longer fit into a block.
bool packRecord(const spool::Record& record, std::string& records);

/// Makes the file if it is missing. Throws `Error` if it cannot be written.
void overwriteSpoolFile(const std::filesystem::path& path, std::size_t offset, std::string_view bytes);

/// Both throw as above.
class SpoolAppender {
public:
    explicit SpoolAppender(std::filesystem::path path) : m_path(std::move(path)) {}

    void setHeader(std::string_view header) const;
    /// Takes what `packRecord` made.
    void append(std::string_view records);

private:
    std::filesystem::path m_path;
    std::size_t m_blockOffset = spool::kHeaderBytes;
    std::uint32_t m_usedBytes = 0;
};

} // namespace wg
