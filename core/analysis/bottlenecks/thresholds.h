#pragma once

#include <cstdint>

/// Where the analysis draws its lines. docs/analysis.md repeats them.
namespace wg::bottlenecks::threshold {

/// A prediction's range is widened by these shares of the change and of the run, for what differs from run to run.
inline constexpr double kSpreadOfChange = 0.05;
inline constexpr double kSpreadOfRun = 0.01;

/// A longer delay between a launch and its work is not put down to launching.
inline constexpr std::int64_t kLongestLaunchNs = 50'000;
/// A shorter gap is the cost of launching, and no host code to move elsewhere.
inline constexpr std::int64_t kShortestHostGapNs = 100'000;
/// The same where a framework dispatches each operator from Python.
inline constexpr std::int64_t kShortestEagerGapNs = 1'000'000;
inline constexpr std::size_t kMostHostFindings = 3;
/// A function is named for a wait if it has this share of the samples, and at least so many.
inline constexpr double kCulpritShare = 0.4;
inline constexpr std::int64_t kLeastSamples = 3;
/// Of a function's samples: for what it calls to be named, and for its line to need no share.
inline constexpr double kNotableCallee = 0.2;
inline constexpr double kNearlyAll = 0.9;
inline constexpr double kMuchUnexplained = 0.2;

/// A call that does no waiting and takes longer is setting a library up: one that only asks or creates, and a free.
inline constexpr std::int64_t kLongestPlainCallNs = 5'000'000;
inline constexpr std::int64_t kLongestFreeNs = 100'000'000;
/// If such calls recur, only those beyond this are.
inline constexpr std::int64_t kLongestStallNs = 250'000'000;

/// A launch-bound stretch has this many kernels, none of them and no gap longer than the shortest host gap plus twice
/// its launch call. Outside a framework it is also idle for this share.
inline constexpr std::int64_t kStretchKernels = 10;
inline constexpr double kStretchIdle = 0.3;
/// A longer launch call was loading or compiling.
inline constexpr std::int64_t kLongestUsualCallNs = 1'000'000;

/// Of a sync, an allocation, a copy or a wait, for it to be a habit.
inline constexpr std::int64_t kLeastRepeats = 3;
/// From this share of the time on, allocating is a finding even outside a loop.
inline constexpr double kMuchAllocating = 0.1;

inline constexpr std::int64_t kSmallCopyBytes = std::int64_t{64} * 1024;
inline constexpr std::int64_t kManySmallCopies = 50;

/// What pinned memory is taken to reach where the session has no such copy.
struct PinnedSpeed {
    double bytesPerNs = 0;
    /// The link may be narrower or older than the GPU allows, so it is at most this many times as fast as pageable.
    double mostGain = 0;
};
/// Before compute capability 8, at 8, and from 9 on. The host's own copy limits pageable memory, whatever the link.
inline constexpr PinnedSpeed kPcie3{.bytesPerNs = 12, .mostGain = 2};
inline constexpr PinnedSpeed kPcie4{.bytesPerNs = 24, .mostGain = 2};
inline constexpr PinnedSpeed kPcie5{.bytesPerNs = 48, .mostGain = 4};

/// Copies that reach this share of the pinned speed gain too little from pinning.
inline constexpr double kNearlyPinned = 0.75;

/// Changes of direction, for unified memory to be thrashing. Going there and back makes one.
inline constexpr std::int64_t kThrashingReversals = 4;

inline constexpr std::size_t kTopKernels = 3;
/// An empty kernel takes about a microsecond, so there is little to tune in one that is shorter than this.
inline constexpr std::int64_t kTinyKernelNs = 3000;
/// What is supposed of a kernel that shows no fault: the user's own, and a library's, which is tuned already.
inline constexpr double kTunedKernelFactor = 0.5;
inline constexpr double kLibraryKernelFactor = 0.75;

} // namespace wg::bottlenecks::threshold
