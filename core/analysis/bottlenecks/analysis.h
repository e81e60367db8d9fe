#pragma once

#include "core/analysis/summary/finding.h"

#include <array>
#include <string>
#include <vector>

// Where a session's time went, and what to do about it. Its size is bounded however long the run was.
namespace wg::bottlenecks {

/// The first three are busy, and a moment goes to the first of them that applies.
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
    PageFaults,
    Profiler,
    Teardown,
    Unknown,
    /// Neither busy nor idle, as far as anyone knows.
    NotRecorded
};
inline constexpr std::size_t kCauseCount = 14;

constexpr bool isIdle(Cause cause) {
    return cause >= Cause::StartUp && cause != Cause::NotRecorded;
}

/// By cause. They add up to the time that they are of.
using Breakdown = std::array<std::int64_t, kCauseCount>;

/// As bars show it.
inline Breakdown recordedPartOf(Breakdown parts) {
    parts[indexOf(Cause::NotRecorded)] = 0;
    return parts;
}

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

/// Of all that was asked for, and of the part of it that the findings are about.
struct NamedTime {
    /// Empty for host code outside all ranges.
    std::optional<NameId> name;
    std::int64_t ns = 0;
    std::int64_t focusNs = 0;
};

/// Those with time in the focus, the largest there first.
inline std::vector<NamedTime> withinFocus(std::vector<NamedTime> times) {
    std::erase_if(times, [](const NamedTime& time) { return time.focusNs == 0; });
    std::ranges::stable_sort(times, std::greater(), &NamedTime::focusNs);
    return times;
}

struct DeviceTime {
    /// One of its streams.
    TrackId track{};
    Breakdown breakdown{};
    Breakdown focusBreakdown{};
    /// In time order.
    std::vector<Gap> gaps;
};

/// The part of a run that the headline and the findings are about.
struct Focus {
    enum class Kind : std::uint8_t {
        /// The main loop, after its warm-up.
        Steady,
        /// With no loop, what lies between start-up and teardown.
        Work,
        /// A stretch or a range that the user chose.
        Asked,
        /// A recording that shows neither start-up nor a loop.
        Recording
    };

    Kind kind = Kind::Recording;
    TimeSpan span;
    /// Less than the span's, where a range that repeats was asked for.
    std::int64_t ns = 0;
    /// What was left out on either side, without the end in which only a sleeping thread's wait goes on.
    std::int64_t beforeNs = 0;
    std::int64_t afterNs = 0;
    /// Of those two, the profiler's own work.
    std::int64_t profilerOutsideNs = 0;
    /// Otherwise the recording began and ended while the program ran.
    bool followsStartUp = false;
    bool hasWorkAfter = false;
    /// Most of what follows goes into freeing and destroying. A recording may also just stop.
    bool endsInTeardown = false;
    Breakdown breakdown{};

    /// What shares are of.
    [[nodiscard]] std::int64_t recordedNs() const { return ns - breakdown[indexOf(Cause::NotRecorded)]; }
};

/// Intervals to light up on the rows of one thread or device, or with no track, on all rows.
struct Highlight {
    std::optional<TrackId> track;
    std::vector<TimeSpan> spans;

    bool operator==(const Highlight&) const = default;
};

struct CriticalPath {
    /// The largest first. Host code goes by its range.
    std::vector<NamedTime> byName;
    /// Between a launch and its work, and whatever nothing explains. With `byName`, it adds up to the wall time.
    std::int64_t delaysNs = 0;
    /// Within the focus.
    std::vector<Highlight> highlights;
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
    /// Of them all, and of those after the warm-up.
    TimeSpan span;
    TimeSpan steady;
    /// They run from kernel to kernel, so the last lacks what follows its own.
    bool isOfKernels = false;
    /// All of them, or of very many the longest of each few.
    std::vector<Iteration> listed;
};

struct Analysis {
    /// Of all that was asked for.
    std::int64_t wallNs = 0;
    /// With nothing changed.
    std::int64_t replayedWallNs = 0;
    Focus focus;
    /// The mean of the devices. With none, the host's own.
    Breakdown breakdown{};
    /// What the host code of `breakdown` was in, the largest first.
    std::vector<NamedTime> hostCode;
    std::vector<DeviceTime> devices;
    CriticalPath criticalPath;
    /// The largest saving first.
    std::vector<Finding> findings;
    IterationTimes iterations;
    /// In order: the names that stand for all that differ from them only in a running number.
    std::vector<NameId> series;
    /// Which dependencies had to be inferred. Empty if none.
    std::string inferred;
};

/// From this size on, analysing takes long enough for its result to be cached.
inline constexpr std::int64_t kKeptFromEvents = 200'000;

} // namespace wg::bottlenecks
