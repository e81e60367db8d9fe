#pragma once

#include "collector/inject/spool_file.h"
#include "collector/spool/values.h"

#include <cstring>
#include <type_traits>

namespace wg::collector {

/// Appends records to blocks of its own, with no lock and no system call except to make room. One thread at a time.
class SpoolWriter {
public:
    explicit SpoolWriter(SpoolFile& file) : m_file(file) {}

    /// The record's text is `text` followed by `moreText`.
    template <typename Fixed>
    void write(const Fixed& fixed, std::string_view text = {}, std::string_view moreText = {}) {
        writeWithValues(fixed, {}, text, moreText);
    }

    /// `values` lengthen the fixed part. Always inlined, so that a record with none does not pay for them.
    template <typename Fixed>
    [[gnu::always_inline]] void writeWithValues(const Fixed& fixed, std::string_view values, std::string_view text,
                                                std::string_view moreText) {
        static_assert(std::has_unique_object_representations_v<Fixed>, "padding would put stack bytes in the file");
        static_assert(sizeof(spool::RecordHeader) + sizeof(Fixed) + spool::kMaxValueBytes + spool::kMaxTextBytes <=
                      spool::kBlockCapacityBytes);
        values = values.substr(0, spool::kMaxValueBytes);
        text = text.substr(0, spool::kMaxTextBytes);
        moreText = moreText.substr(0, spool::kMaxTextBytes - text.size());
        const spool::RecordHeader header{Fixed::kType, static_cast<std::uint16_t>(sizeof(Fixed) + values.size()),
                                         static_cast<std::uint32_t>(text.size() + moreText.size())};
        const std::size_t neededBytes = sizeof(spool::BlockHeader) + m_usedBytes + header.totalBytes();
        if (neededBytes > m_block.backedBytes && !makeRoom(header.totalBytes())) {
            return;
        }
        char* out = reinterpret_cast<char*>(m_block.start) + sizeof(spool::BlockHeader) + m_usedBytes;
        std::memcpy(out, &header, sizeof(header));
        std::memcpy(out + sizeof(header), &fixed, sizeof(Fixed));
        out += sizeof(header) + sizeof(Fixed);
        out += values.copy(out, values.size());
        moreText.copy(out + text.copy(out, text.size()), moreText.size());
        m_usedBytes += static_cast<std::uint32_t>(header.totalBytes());
        publish(m_usedBytes);
    }

private:
    void publish(std::uint32_t state) const {
        std::atomic_ref(reinterpret_cast<spool::BlockHeader*>(m_block.start)->state)
            .store(state, std::memory_order_release);
    }

    /// A writer's first block takes its disk in steps, since most threads and many processes write next to nothing.
    bool makeRoom(std::size_t recordBytes) {
        if (m_usedBytes + recordBytes <= spool::kBlockCapacityBytes) {
            return m_file.grow(m_block, sizeof(spool::BlockHeader) + m_usedBytes + recordBytes);
        }
        publish(m_usedBytes | spool::BlockHeader::kSealed);
        SpoolFile::unmap(m_block);
        m_usedBytes = 0;
        return m_file.grow(m_block, spool::kBlockBytes);
    }

    SpoolFile& m_file;
    SpoolFile::Block m_block;
    std::uint32_t m_usedBytes = 0;
};

} // namespace wg::collector
