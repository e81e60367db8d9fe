#pragma once

#include "core/storage/index/varint.h"

#include <filesystem>
#include <vector>

namespace wg {

/// Events in their order of arrival, at about 11 bytes each, in a file that has no name and so is never left behind.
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

    explicit EventLog(std::filesystem::path folder);
    EventLog(const EventLog&) = delete;
    EventLog& operator=(const EventLog&) = delete;
    ~EventLog();

    Chunk append(std::span<const Event> events);
    /// Replaces what `events` held.
    void read(const Chunk& chunk, std::vector<Event>& events) const;

private:
    [[noreturn]] void throwFailure(std::string_view verb) const;

    std::filesystem::path m_folder;
    int m_file = -1;
    std::int64_t m_sizeBytes = 0;
    ByteWriter m_packed;
};

} // namespace wg
