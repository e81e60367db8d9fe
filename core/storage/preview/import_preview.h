#pragma once

#include "core/storage/preview/busy_sketch.h"
#include "core/storage/preview/close_up.h"

#include <functional>
#include <mutex>

namespace wg {

/// What an import has read so far, to be looked at from other threads while it goes on. Its memory is bounded but for
/// 32 bytes for each batch of events, and a picture costs the same at any size.
class ImportPreview {
public:
    /// `onWhole` runs on the importer's thread, and may throw to end the import there.
    explicit ImportPreview(std::function<void(const PreviewStatus&)> onWhole = {}) : m_onWhole(std::move(onWhole)) {}

    [[nodiscard]] PreviewStatus status() const;
    /// `view` counts from the status's anchor. With none, it shows all that has been read.
    [[nodiscard]] PreviewPicture picture(std::optional<TimeSpan> view, int widthPx) const;

    // The rest is for the importer's thread. A part is one file of a merge, with its own catalog and clock.

    /// False if they are too many to show.
    bool expectParts(std::size_t parts);
    void beginPart(const std::filesystem::path& scratchFolder);
    /// The last one could not be read after all.
    void dropPart();
    /// Their times count from `baseNs` on the source's clock, the start of the part's first event.
    EventLog::Chunk add(std::span<const Event> events, const Catalog& catalog, std::int64_t baseNs);
    void read(const EventLog::Chunk& chunk, std::vector<Event>& events) const { m_log->read(chunk, events); }
    /// For what is learnt after a part's last event.
    void describe(const Catalog& catalog);
    void markWhole();

private:
    struct Part {
        explicit Part(std::size_t mostBuckets);
        void describe(const Catalog& catalog);

        BusySketch sketch;
        PreviewRows rows;
        std::vector<EventLog::Chunk> chunks;
        /// The first of the catalog's.
        std::vector<Name> names;
        std::int64_t events = 0;
        std::int64_t eventsLeftOut = 0;
        bool hasWarnings = false;
        std::int64_t baseNs = 0;
        MaybeInt clockToEpochNs;
    };
    /// One that has events, and what is added to their times to give the picture's.
    struct PlacedPart {
        std::shared_ptr<const Part> part;
        std::int64_t shiftNs = 0;
    };

    [[nodiscard]] std::vector<PlacedPart> placeParts() const;
    [[nodiscard]] PreviewStatus statusOf(std::span<const PlacedPart> parts) const;
    [[nodiscard]] std::vector<PreviewRow> drawPart(const Part& part, TimeSpan view, int level, std::size_t parts) const;
    void copyNewNames(const Catalog& catalog);

    std::function<void(const PreviewStatus&)> m_onWhole;
    std::size_t m_expectedParts = 1;
    std::size_t m_nameBytes = 0;
    std::optional<EventLog> m_log;
    /// Guards what follows, and the parts' contents.
    mutable std::mutex m_mutex;
    std::vector<std::shared_ptr<Part>> m_parts;
    bool m_hasDroppedPart = false;
    bool m_isWhole = false;
};

} // namespace wg
