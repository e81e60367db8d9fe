#include "core/import/spool/spool_appender.h"

#include "core/base/error.h"

#include <fstream>

namespace fs = std::filesystem;

namespace wg {

bool packRecord(const spool::Record& record, std::string& records) {
    const spool::RecordHeader header{record.type, static_cast<std::uint16_t>(record.fixed.size()),
                                     static_cast<std::uint32_t>(record.text.size())};
    const std::size_t end = records.size() + header.totalBytes();
    if (end <= spool::kBlockCapacityBytes) {
        records.append(bytesOf(header)).append(record.fixed).append(record.text).resize(end);
    }
    return end <= spool::kBlockCapacityBytes;
}

void overwriteSpoolFile(const fs::path& path, std::size_t offset, std::string_view bytes) {
    std::ofstream file(path, fs::exists(path) ? std::ios::in : std::ios::out);
    if (!file.seekp(static_cast<std::streamoff>(offset)).write(bytes.data(), std::ssize(bytes)).flush()) {
        throw Error("Cannot write in '{}': {}.", path.parent_path().parent_path().string(), std::strerror(errno));
    }
}

void SpoolAppender::setHeader(std::string_view header) const {
    if (!fs::exists(m_path)) {
        overwriteSpoolFile(m_path, spool::kHeaderBytes - 1, bytesOf('\0'));
    }
    overwriteSpoolFile(m_path, 0, header);
}

void SpoolAppender::append(std::string_view records) {
    if (m_usedBytes + records.size() > spool::kBlockCapacityBytes) {
        overwriteSpoolFile(m_path, m_blockOffset,
                           bytesOf(spool::BlockHeader{m_usedBytes | spool::BlockHeader::kSealed}));
        m_blockOffset += spool::kBlockBytes;
        m_usedBytes = 0;
    }
    overwriteSpoolFile(m_path, m_blockOffset + sizeof(spool::BlockHeader) + m_usedBytes, records);
    m_usedBytes += static_cast<std::uint32_t>(records.size());
    overwriteSpoolFile(m_path, m_blockOffset, bytesOf(spool::BlockHeader{m_usedBytes}));
}

} // namespace wg
