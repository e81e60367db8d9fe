#pragma once

#include "core/base/files.h"
#include "core/base/progress.h"
#include "core/model/untraced.h"
#include "core/storage/index/index_top.h"
#include "core/storage/index/order_reader.h"
#include "core/storage/index/tile_store.h"
#include "core/storage/tables/argument_table.h"
#include "core/storage/tables/bookmarks.h"
#include "core/storage/tables/event_table.h"
#include "core/storage/tables/link_table.h"
#include "core/storage/tables/stack_table.h"

#include <memory>

namespace wg {

/// An open session: what is known of it without reading events. It never changes, so threads may share it.
struct Session {
    /// The file that the user named.
    std::filesystem::path sourcePath;
    /// The session file: `sourcePath` itself, or its import.
    std::filesystem::path storePath;
    Catalog catalog;
    IndexTop index;
    /// As they were when it was opened.
    std::vector<Bookmark> bookmarks;
    /// Those that had counters when it was opened.
    std::vector<NameId> measuredKernels;
    /// Only where there is no timeline; see `readMeasuredTimes`.
    std::vector<NameStats> measuredTimes;
    /// Where GPU work may be missing; see `readUntracedSpans`.
    std::vector<UntracedSpan> untraced;
    /// Holds `storePath`, if that lives only as long as the session.
    std::optional<TempFolder> temporaryHome;
    Database::Mode mode = Database::Mode::Read;
    /// All but those that were only sampled, such as a shell or a DataLoader's workers.
    std::vector<ProcessId> tracedProcesses;

    /// For means. At least 1.
    [[nodiscard]] std::int64_t tracedProcessCount() const {
        return std::max<std::int64_t>(std::ssize(tracedProcesses), 1);
    }
    [[nodiscard]] bool isImported() const { return sourcePath != storePath; }
    /// False for a session of counters alone.
    [[nodiscard]] bool hasTimeline() const { return index.events > 0 || measuredKernels.empty(); }
    [[nodiscard]] std::span<const UntracedSpan> untracedOf(ProcessId process) const {
        return std::ranges::equal_range(untraced, process, {}, &UntracedSpan::process);
    }
    /// Of the wall time. Unknown if GPU work was not recorded throughout, or not recognised.
    [[nodiscard]] std::optional<double> gpuBusyShare() const {
        return untraced.empty() && !catalog.mayHideGpuWork() ? std::optional(shareOf(index.gpuBusyNs, index.wallNs))
                                                             : std::nullopt;
    }
    /// The file's name, marked if the data is simulated.
    [[nodiscard]] std::string title() const;
};

using SessionPtr = std::shared_ptr<const Session>;

/// Reads a finished session file whose index is current.
SessionPtr loadSession(const std::filesystem::path& storePath, const std::filesystem::path& sourcePath,
                       std::optional<TempFolder> temporaryHome = std::nullopt,
                       Database::Mode mode = Database::Mode::Read);

/// A connection for reading events. Each thread needs its own.
class SessionReader {
public:
    explicit SessionReader(SessionPtr session);

    [[nodiscard]] const Session& session() const { return *m_session; }
    Database& database() { return m_database; }
    EventTableReader& events() { return m_events; }
    ArgumentTableReader& arguments() { return m_arguments; }
    StackTableReader& stacks() { return m_stacks; }
    LinkTableReader& links() { return m_links; }
    OrderReader& order() { return m_order; }
    Tile tile(const TileKey& key) { return m_tiles.tile(key); }
    /// Visits the bars of a row, lane by lane.
    void forEachBar(RowId row, const std::function<void(const Bar&)>& visit);
    /// The lane of `row` that holds the bar of an event, which ends at `endNs`.
    std::optional<LaneId> findLane(RowId row, EventId event, std::int64_t endNs);

    /// The bar that comes next after `pivot` in time order, or last before it: in one lane, or else in the whole row.
    std::optional<Bar> neighbour(RowId row, std::optional<std::uint32_t> lane, const Bar& pivot, Direction direction);

    /// Writes a copy of the session with these bookmarks, all or nothing, replacing any file of that name.
    void saveAs(const std::filesystem::path& output, const std::vector<Bookmark>& bookmarks, const Progress& progress);

private:
    SessionPtr m_session;
    Database m_database;
    EventTableReader m_events;
    ArgumentTableReader m_arguments;
    StackTableReader m_stacks;
    LinkTableReader m_links;
    OrderReader m_order;
    TileReader m_tiles;
    LaneCursor m_cursor;
};

} // namespace wg
