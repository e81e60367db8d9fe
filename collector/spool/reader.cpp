#include "collector/spool/reader.h"

#include <fstream>
#include <vector>

namespace wg::spool {
namespace {

/// Unbuffered, since a buffer would hold bytes from before the count that vouches for them.
class RawFile {
public:
    explicit RawFile(const std::filesystem::path& path) {
        m_file.rdbuf()->pubsetbuf(nullptr, 0);
        m_file.open(path, std::ios::binary);
    }

    std::size_t read(std::size_t offset, void* into, std::size_t bytes) {
        m_file.clear();
        m_file.seekg(static_cast<std::streamoff>(offset));
        return static_cast<std::size_t>(
            m_file.read(static_cast<char*>(into), static_cast<std::streamsize>(bytes)).gcount());
    }

private:
    std::ifstream m_file;
};

constexpr std::size_t offsetOfBlock(std::size_t block) {
    return kHeaderBytes + block * kBlockBytes;
}

} // namespace

std::optional<FileHeader> Reader::readHeader() const {
    FileHeader header;
    if (RawFile(m_path).read(0, &header, sizeof(header)) != sizeof(header) || header.magic != kMagic) {
        return std::nullopt;
    }
    header.host.back() = '\0';
    header.command.back() = '\0';
    return header;
}

void Reader::poll(const std::function<void(const Record&)>& visit, const std::function<void(double)>& onBlock) {
    std::error_code error;
    const std::uintmax_t fileBytes = std::filesystem::file_size(m_path, error);
    m_isDamaged = m_isDamaged || (!error && fileBytes < kHeaderBytes);
    for (; !error && offsetOfBlock(m_knownBlocks) < fileBytes; ++m_knownBlocks) {
        m_openBlocks[m_knownBlocks] = 0;
    }
    // A thread seals one block before it writes to a later one. Taking the counts from last to first therefore never
    // shows its newer records without all of the older ones.
    RawFile file(m_path);
    std::vector<std::pair<std::size_t, BlockHeader>> snapshot;
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot parse views::reverse.
    for (auto block = m_openBlocks.rbegin(); block != m_openBlocks.rend(); ++block) {
        BlockHeader header;
        if (file.read(offsetOfBlock(block->first), &header, sizeof(header)) == sizeof(header)) {
            snapshot.emplace_back(block->first, header);
        } else {
            m_isDamaged = true;
        }
    }
    std::string bytes;
    for (std::size_t left = snapshot.size(); left-- > 0;) {
        const auto [block, header] = snapshot[left];
        const std::uint32_t usedBytes =
            std::min<std::uint32_t>(header.state & ~BlockHeader::kSealed, kBlockBytes - sizeof(header));
        if (std::uint32_t& readBytes = m_openBlocks[block]; usedBytes > readBytes) {
            bytes.resize(usedBytes - readBytes);
            const std::size_t found =
                file.read(offsetOfBlock(block) + sizeof(header) + readBytes, bytes.data(), bytes.size());
            m_isDamaged = m_isDamaged || found < bytes.size();
            readBytes = usedBytes;
            visitRecords({bytes.data(), found}, visit);
        }
        if ((header.state & BlockHeader::kSealed) != 0) {
            m_openBlocks.erase(block);
        }
        onBlock(1 - static_cast<double>(left) / static_cast<double>(snapshot.size()));
    }
}

void Reader::visitRecords(std::string_view bytes, const std::function<void(const Record&)>& visit) {
    while (!bytes.empty()) {
        RecordHeader header;
        std::memcpy(static_cast<void*>(&header), bytes.data(), std::min(bytes.size(), sizeof(header)));
        if (header.totalBytes() > bytes.size() || header.type == RecordType::None) {
            m_isDamaged = true;
            return;
        }
        visit({header.type, bytes.substr(sizeof(header), header.fixedBytes),
               bytes.substr(sizeof(header) + header.fixedBytes, header.textBytes)});
        bytes.remove_prefix(header.totalBytes());
    }
}

void Reader::requestFlush() const {
    std::fstream file(m_path, std::ios::binary | std::ios::in | std::ios::out);
    file.seekp(offsetof(FileHeader, isFlushRequested)).put(1);
}

} // namespace wg::spool
