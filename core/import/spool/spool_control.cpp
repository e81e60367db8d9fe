#include "core/import/spool/spool_control.h"

#include "collector/spool/control.h"
#include "collector/spool/reader.h"
#include "core/import/spool/spool_importer.h"

#include <chrono>
#include <fstream>

namespace fs = std::filesystem;

namespace wg {
namespace {

std::int64_t epochNowNs() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

template <typename Value>
void writeAt(std::ostream& file, std::size_t offset, const Value& value) {
    file.seekp(static_cast<std::streamoff>(offset)).write(reinterpret_cast<const char*>(&value), sizeof(value)).flush();
}

spool::Control readControl(const fs::path& spoolFolder) {
    spool::Control control;
    if (std::error_code ignored; fs::is_regular_file(spoolFolder / spool::kControlFileName, ignored)) {
        std::ifstream(spoolFolder / spool::kControlFileName).read(reinterpret_cast<char*>(&control), sizeof(control));
    }
    return control;
}

} // namespace

void writeSpoolControl(const fs::path& spoolFolder, const RunSettings& run) {
    const auto fromNow = [nowNs = epochNowNs()](double seconds) {
        return nowNs + static_cast<std::int64_t>(seconds * 1e9);
    };
    spool::Control control;
    control.fromNs = run.delaySeconds > 0 ? fromNow(run.delaySeconds) : control.fromNs;
    control.untilNs = run.durationSeconds > 0 ? fromNow(run.delaySeconds + run.durationSeconds) : control.untilNs;
    std::ofstream file(spoolFolder / spool::kControlFileName);
    writeAt(file, 0, control);
    if (!file) {
        throw Error("Cannot write in '{}': {}.", spoolFolder.parent_path().string(), std::strerror(errno));
    }
}

bool setSpoolsPaused(const fs::path& spoolFolder, bool isPaused) {
    const spool::Control control = readControl(spoolFolder);
    const std::uint64_t count = control.edges().size();
    if (count == control.edgesNs.size()) {
        return !isPaused;
    }
    if ((count % 2 == 1) != isPaused) {
        std::fstream file(spoolFolder / spool::kControlFileName);
        writeAt(file, offsetof(spool::Control, edgesNs) + count * sizeof(std::int64_t), epochNowNs());
        writeAt(file, offsetof(spool::Control, edgeCount), count + 1);
    }
    return true;
}

std::vector<TimeSpan> readPauses(const fs::path& spoolFolder) {
    const spool::Control control = readControl(spoolFolder);
    std::vector<TimeSpan> pauses;
    for (auto edges = control.edges(); edges.size() >= 2; edges = edges.subspan(2)) {
        if (edges[0] > 0 && edges[0] < edges[1] && edges[1] < kMaxSessionNs) {
            pauses.push_back({edges[0], edges[1]});
        }
    }
    return pauses;
}

bool CaptureGate::isOpen() const {
    const auto hasOpenWindow = [](const fs::path& path) {
        return spool::Reader(path).readHeader().value_or(spool::FileHeader()).isCaptureOpen != 0;
    };
    return readControl(m_folder).keeps(epochNowNs()) &&
           (!m_hasWindows || std::ranges::any_of(listSpools(m_folder), hasOpenWindow));
}

bool requestFlush(const fs::path& spoolFolder) {
    bool haveAllFlushed = true;
    for (const fs::path& path : listSpools(spoolFolder)) {
        const spool::Reader reader(path);
        if (const std::optional<spool::FileHeader> header = reader.readHeader()) {
            reader.requestFlush();
            haveAllFlushed = haveAllFlushed && (header->isTracingCuda == 0 || header->hasFlushedAll != 0);
        }
    }
    return haveAllFlushed;
}

} // namespace wg
