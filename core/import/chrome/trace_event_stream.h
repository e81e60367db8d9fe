#pragma once

#include "core/base/gzip_file.h"
#include "core/base/progress.h"
#include "core/import/chrome/json_scanner.h"

namespace wg {

/// Whether the start of a file, already unpacked, is that of a Chrome trace.
bool looksLikeChromeTrace(std::string_view head);

/// Streams a Chrome trace in bounded memory. After an event that cannot be read it finds the next that can.
class TraceEventStream {
public:
    /// What was wrong with the file.
    struct Faults {
        std::int64_t repairedEvents = 0;
        std::int64_t lostEvents = 0;
        /// Where the first few losses are, in unpacked bytes.
        std::vector<std::int64_t> lostAt;
        /// After the end of the events.
        std::int64_t strayEvents = 0;
        bool hasPackedTail = false;
        bool hasEvents = false;
        bool isCut = false;
    };
    struct Visitor {
        std::function<void(const JsonObject&)> onEvent;
        /// An element of "deviceProperties" or "computeProperties".
        std::function<void(const JsonObject&)> onDevice;
        std::function<void(const JsonObject&)> onDistributedInfo;
        std::function<void(std::string_view raw)> onBaseTime;
        std::function<void(std::string_view raw)> onDriverCudaVersion = [](std::string_view) {};
        std::function<void(std::string_view name)> onHostName = [](std::string_view) {};
    };

    /// Tests pass a small `chunkBytes`.
    TraceEventStream(const std::filesystem::path& path, const Progress& progress,
                     std::size_t chunkBytes = std::size_t{1} << 20U);

    Faults read(const Visitor& visitor);

private:
    /// Returns false at the end of the file, or when the text at hand is as long as an event may be.
    bool readMore();
    /// Moves to the next character that is none of `skipped`; 0 at the end of the file.
    char peekPast(std::string_view skipped);
    /// Moves to the next of `wanted`; 0 at the end of the file.
    char seek(std::string_view wanted);
    /// If this key and its colon come next, moves past them.
    bool takeKey(std::string_view quotedKey);
    bool takeObject();
    /// Reads a key of the outermost object, if one that matters comes next.
    bool takeSection(const Visitor& visitor);
    void readEvents(const Visitor& visitor);
    /// Returns false if there is no further event.
    bool recover(const Visitor& visitor);
    void deliver(const Visitor& visitor);

    GzipReader m_file;
    const Progress& m_progress;
    std::size_t m_chunkBytes;
    std::string m_buffer;
    /// What is left of `m_buffer`.
    std::string_view m_text;
    std::int64_t m_bytesRead = 0;
    /// The last two characters of the file so far that are not blank.
    std::string m_ending;
    bool m_isBareArray = false;
    JsonObject m_object;
    Faults m_faults;
};

} // namespace wg
