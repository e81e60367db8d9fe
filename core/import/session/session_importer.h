#pragma once

#include "core/import/session/clock_shift.h"
#include "core/storage/session_writer.h"

namespace wg {

struct SessionPart {
    /// Where the session's time 0 goes on the writer's clock. If empty, the session's own clock is kept.
    MaybeInt originNs;
    /// Only the events that lie in this range of session time, wholly or partly. They are kept whole.
    std::optional<TimeSpan> range;
    /// Put before each warning and note, to say which of several files it is about.
    std::string messagePrefix;
    ClockShift clocks;
};

/// Adds its processes, threads, streams and devices. Returns the new id of each track.
std::vector<TrackId> copyCatalog(const Catalog& catalog, SessionWriter& writer);

/// Adds what is recorded in another session, finished or not. Its index is not read, so this also repairs one.
void importSession(const std::filesystem::path& path, SessionWriter& writer, const Progress& progress,
                   const SessionPart& part = {});

/// Adds only the counters and samples of another session, to the kernels that the writer has by now.
void attachMeasurements(const std::filesystem::path& path, SessionWriter& writer, const std::string& messagePrefix);

} // namespace wg
