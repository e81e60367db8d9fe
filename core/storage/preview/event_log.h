#pragma once

#include "core/base/scratch_file.h"
#include "core/storage/index/varint.h"

#include <filesystem>
#include <vector>

namespace wg {

/// Events in their order of arrival, at about 11 bytes each, in a scratch file.
/// One thread appends, and any may read.
class EventLog {
public:
    struct Chunk {
        std::int64_t offset = 0;
        std::uint32_t bytes = 0;
        std::uint32_t events = 0;
        /// Covers all its events.
        TimeSpan span;
    };

    explicit EventLog(const std::filesystem::path& folder) : m_file(folder) {}

    Chunk append(std::span<const Event> events);
    /// Replaces what `events` held.
    void read(const Chunk& chunk, std::vector<Event>& events) const;

private:
    ScratchFile m_file;
    std::int64_t m_sizeBytes = 0;
    ByteWriter m_packed;
};

} // namespace wg
