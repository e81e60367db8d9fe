#pragma once

#include "core/model/event.h"

#include <array>
#include <string>
#include <vector>

// Where a session's time went, and what to do about it. Its size is bounded however long the run was.
namespace wg::bottlenecks {

/// The first three are busy, and a moment goes to the first of them that applies. These numbers are stored in sessions.
enum class Cause : std::uint8_t {
    Compute,
    Communication,
    Copies,
    StartUp,
    Launch,
    Sync,
    Allocation,
    OtherStream,
    HostCode,
    Profiler,
    Unknown,
    /// Neither busy nor idle, as far as anyone knows.
    NotRecorded
};
inline constexpr std::size_t kCauseCount = 12;

constexpr bool isIdle(Cause cause) {
    return cause >= Cause::StartUp && cause != Cause::NotRecorded;
}

/// By cause. They add up to the wall time.
using Breakdown = std::array<std::int64_t, kCauseCount>;

/// A stretch in which a GPU was idle, or not recorded.
struct Gap {
    TimeSpan span;
    Cause cause = Cause::Unknown;
    /// The range, operator or call that the host was in.
    std::optional<NameId> name;
    /// Less than the span where it stands for several short gaps; `cause` is then their main one.
    std::int64_t idleNs = 0;
    bool isSeveral = false;
};

struct NamedTime {
    /// Empty for host code outside all ranges.
    std::optional<NameId> name;
    std::int64_t ns = 0;
};

struct DeviceTime {
    /// One of its streams.
    TrackId track{};
    Breakdown breakdown{};
    /// In time order.
    std::vector<Gap> gaps;
};

/// Intervals to light up on the rows of one thread or device, or with no track, on all rows.
struct Highlight {
    std::optional<TrackId> track;
    std::vector<TimeSpan> spans;
};

struct CriticalPath {
    /// The largest first. Host code goes by its range.
    std::vector<NamedTime> byName;
    /// Between a launch and its work, and whatever nothing explains. With `byName`, it adds up to the wall time.
    std::int64_t delaysNs = 0;
    std::vector<Highlight> highlights;
};

struct Finding {
    /// Stable, for scripts.
    std::string rule;
    std::string title;
    std::string evidence;
    std::string change;
    /// If this alone were fixed. Savings do not add up.
    std::int64_t savingNs = 0;
    /// The kernel or range that it is about.
    std::optional<NameId> name;
    std::vector<TimeSpan> spans;
};

struct Iteration {
    enum class Kind : std::uint8_t { Usual, WarmUp, Outlier };

    /// From 0.
    std::int64_t number = 0;
    TimeSpan span;
    Kind kind = Kind::Usual;
};

struct IterationTimes {
    /// "the range 'step'". Empty if no loop was found.
    std::string source;
    std::int64_t count = 0;
    std::int64_t warmUps = 0;
    std::int64_t outliers = 0;
    std::int64_t medianNs = 0;
    /// All of them, or of very many the longest of each few.
    std::vector<Iteration> listed;
};

struct Analysis {
    std::int64_t wallNs = 0;
    /// With nothing changed.
    std::int64_t replayedWallNs = 0;
    /// See `Graph::traced`.
    TimeSpan traced;
    /// The mean of the devices. With none, the host's own.
    Breakdown breakdown{};
    /// What the host code of `breakdown` was in, the largest first.
    std::vector<NamedTime> hostCode;
    std::vector<DeviceTime> devices;
    CriticalPath criticalPath;
    /// The largest saving first.
    std::vector<Finding> findings;
    IterationTimes iterations;
    /// What had to be inferred, which makes savings and predictions bounds. Empty if nothing.
    std::string inferred;
};

/// From this size on, analysing takes long enough for its result to be kept in the session.
inline constexpr std::int64_t kKeptFromEvents = 200'000;

/// Gaps and lit intervals closer together than this share of the run may be merged.
inline constexpr std::int64_t kFinestParts = 100'000;

} // namespace wg::bottlenecks
