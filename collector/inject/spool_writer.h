#pragma once

#include "collector/inject/spool_file.h"

#include <cstring>
#include <type_traits>

namespace wg::collector {

/// Appends records to blocks of its own, with no lock and no system call except between blocks. One thread at a time.
class SpoolWriter {
public:
    explicit SpoolWriter(SpoolFile& file) : m_file(file) {}

    /// The record's text is `text` followed by `moreText`.
    template <typename Fixed>
    void write(const Fixed& fixed, std::string_view text = {}, std::string_view moreText = {}) {
        static_assert(std::has_unique_object_representations_v<Fixed>, "padding would put stack bytes in the file");
        text = text.substr(0, spool::kMaxTextBytes);
        moreText = moreText.substr(0, spool::kMaxTextBytes - text.size());
        const spool::RecordHeader header{Fixed::kType, sizeof(Fixed),
                                         static_cast<std::uint32_t>(text.size() + moreText.size())};
        if ((m_block == nullptr || m_usedBytes + header.totalBytes() > spool::kBlockCapacityBytes) && !startBlock()) {
            return;
        }
        char* out = reinterpret_cast<char*>(m_block) + sizeof(spool::BlockHeader) + m_usedBytes;
        std::memcpy(out, &header, sizeof(header));
        std::memcpy(out + sizeof(header), &fixed, sizeof(Fixed));
        out += sizeof(header) + sizeof(Fixed);
        moreText.copy(out + text.copy(out, text.size()), moreText.size());
        m_usedBytes += static_cast<std::uint32_t>(header.totalBytes());
        publish(m_usedBytes);
    }

private:
    void publish(std::uint32_t state) {
        std::atomic_ref(reinterpret_cast<spool::BlockHeader*>(m_block)->state).store(state, std::memory_order_release);
    }

    bool startBlock() {
        if (m_block != nullptr) {
            publish(m_usedBytes | spool::BlockHeader::kSealed);
            SpoolFile::unmapBlock(m_block);
        }
        m_block = m_file.mapBlock();
        m_usedBytes = 0;
        return m_block != nullptr;
    }

    SpoolFile& m_file;
    std::byte* m_block = nullptr;
    std::uint32_t m_usedBytes = 0;
};

} // namespace wg::collector
