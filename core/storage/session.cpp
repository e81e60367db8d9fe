#include "core/storage/session.h"

#include "core/base/text.h"
#include "core/storage/measured_times.h"
#include "core/storage/tables/measurements.h"
#include "core/storage/tables/page_checksums.h"
#include "core/storage/untraced_spans.h"

#include <sqlite3.h>

namespace wg {
namespace {

std::vector<ProcessId> tracedProcessesOf(const Catalog& catalog, const IndexTop& index) {
    std::vector<bool> isSampled(catalog.processes.size());
    std::vector<bool> isTraced(catalog.processes.size());
    for (const Row& row : index.rows) {
        (row.kind == RowKind::CpuSamples ? isSampled : isTraced)[indexOf(catalog.track(row.track).process)] = true;
    }
    std::vector<ProcessId> processes;
    for (std::size_t process = 0; process < isTraced.size(); ++process) {
        if (isTraced[process] || !isSampled[process]) {
            processes.push_back(static_cast<ProcessId>(process));
        }
    }
    return processes;
}

} // namespace

std::string Session::title() const {
    return validUtf8(sourcePath.filename().string()) + (catalog.info.simulated ? " (simulated)" : "");
}

SessionPtr loadSession(const std::filesystem::path& storePath, const std::filesystem::path& sourcePath,
                       std::optional<TempFolder> temporaryHome, Database::Mode mode) {
    const Database database(storePath, mode, sourcePath.string());
    Catalog catalog = readCatalog(database);
    IndexTop index = readIndexTop(database, catalog);
    std::vector<NameId> measured = measuredKernels(database, catalog);
    std::vector<NameStats> times = index.events == 0 ? readMeasuredTimes(database, catalog) : std::vector<NameStats>();
    std::vector<UntracedSpan> untraced = readUntracedSpans(database, catalog, index);
    std::vector<ProcessId> traced = tracedProcessesOf(catalog, index);
    return std::make_shared<const Session>(Session{
        sourcePath, storePath, std::move(catalog), std::move(index), readBookmarks(database), std::move(measured),
        std::move(times), std::move(untraced), std::move(temporaryHome), mode, std::move(traced)});
}

SessionReader::SessionReader(SessionPtr session)
    : m_session(std::move(session)), m_database(m_session->storePath, m_session->mode, m_session->sourcePath.string()),
      m_events(m_database, m_session->catalog), m_arguments(m_database), m_stacks(m_database, m_session->catalog),
      m_links(m_database, m_session->index.events), m_order(m_database, m_session->catalog, m_session->index),
      m_tiles(m_database, m_session->catalog.names.size()), m_cursor(m_database, m_session->catalog.names.size()) {}

void SessionReader::forEachBar(RowId row, const std::function<void(const Bar&)>& visit) {
    for (std::uint32_t lane = 0; lane < m_session->index.row(row).lanes; ++lane) {
        m_cursor.seek({row, lane}, 0);
        while (const Bar* bar = m_cursor.next()) {
            visit(*bar);
        }
    }
}

std::optional<LaneId> SessionReader::findLane(RowId row, EventId event, std::int64_t endNs) {
    std::optional<LaneId> found;
    for (std::uint32_t lane = 0; !found && lane < m_session->index.row(row).lanes; ++lane) {
        m_cursor.seek({row, lane}, endNs);
        for (const Bar* bar = m_cursor.next(); bar != nullptr && bar->span.endNs == endNs; bar = m_cursor.next()) {
            if (bar->event == event) {
                found = {row, lane};
            }
        }
    }
    m_cursor.close();
    return found;
}

std::optional<Bar> SessionReader::neighbour(RowId row, std::optional<std::uint32_t> lane, const Bar& pivot,
                                            Direction direction) {
    const auto isBefore = [](const Bar& a, const Bar& b) { return comesBefore(a.span, a.event, b.span, b.event); };
    std::optional<Bar> best;
    const std::uint32_t endLane = lane ? *lane + 1 : m_session->index.row(row).lanes;
    for (std::uint32_t number = lane.value_or(0); number < endLane; ++number) {
        if (direction == Direction::Earlier) {
            m_cursor.seekBefore({row, number}, pivot.span.startNs);
        } else {
            m_cursor.seek({row, number}, pivot.span.startNs);
        }
        const Bar* bar = m_cursor.next();
        for (; bar != nullptr && !isBefore(pivot, *bar); bar = m_cursor.next()) {
            if (direction == Direction::Earlier && isBefore(*bar, pivot) && (!best || isBefore(*best, *bar))) {
                best = *bar;
            }
        }
        if (direction == Direction::Later && bar != nullptr && (!best || isBefore(*bar, *best))) {
            best = *bar;
        }
    }
    m_cursor.close();
    return best;
}

void SessionReader::saveAs(const std::filesystem::path& output, const std::vector<Bookmark>& bookmarks,
                           const Progress& progress) {
    constexpr int kPagesPerStep = 4096;
    const StagedFile staged(output, true);
    {
        // Copying from the open connection still works after the cache has evicted the file.
        const Database copy(staged.path(), Database::Mode::Write, output.string());
        if (hasPageChecksums(m_database.handle())) {
            addPageChecksums(copy.handle());
        }
        copy.execute("PRAGMA journal_mode = OFF");
        std::unique_ptr<sqlite3_backup, int (*)(sqlite3_backup*)> backup(
            sqlite3_backup_init(copy.handle(), "main", m_database.handle(), "main"), sqlite3_backup_finish);
        int code = backup ? SQLITE_OK : sqlite3_errcode(copy.handle());
        while (code == SQLITE_OK) {
            code = sqlite3_backup_step(backup.get(), kPagesPerStep);
            progress(Stage::Copying,
                     1 - shareOf(sqlite3_backup_remaining(backup.get()), sqlite3_backup_pagecount(backup.get())));
        }
        if (code != SQLITE_DONE) {
            throw Error("Cannot write '{}': {}.", output.string(), sqlite3_errstr(code));
        }
        backup.reset();
        copy.execute("BEGIN; DELETE FROM wg_bookmarks");
        for (const Bookmark& bookmark : bookmarks) {
            insertBookmark(copy, bookmark);
        }
        copy.execute("COMMIT");
    }
    staged.commit();
}

} // namespace wg
