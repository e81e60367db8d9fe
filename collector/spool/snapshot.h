#pragma once

#include "collector/spool/python_frames.h"

#include <array>
#include <cstddef>

// Only a running thread knows its registers. So a timer has each leave a snapshot in its own memory, where the sampler
// reads it from outside. Nothing ever writes into the program.
namespace wg::spool {

/// The time between two samples. The timers run only if it is set.
inline constexpr const char* kSamplePeriodVariable = "WARPGLASS_SAMPLE_PERIOD_NS";

/// By DWARF's numbers for x86-64.
using Registers = std::array<std::uint64_t, 17>;
inline constexpr std::size_t kFramePointer = 6;
inline constexpr std::size_t kStackPointer = 7;
inline constexpr std::size_t kProgramCounter = 16;

struct SnapshotHead {
    /// Odd while the snapshot is being written.
    std::uint64_t sequence;
    std::int64_t timeNs;
    /// How much of its own time the thread now runs between two snapshots.
    std::int64_t intervalNs;
    std::uint64_t stackBytes;
    /// -1 if the thread does not know its interpreter.
    std::int64_t pythonFrames;
    Registers registers;
};

struct Snapshot {
    SnapshotHead head;
    std::array<RawPythonFrame, kMostPythonFrames> python;
    /// From the stack pointer up. What lies beyond changes seldom, and is read where it is.
    std::array<std::byte, std::size_t{64} << 10U> stack;
};

/// The timers' library exports it under this name.
inline constexpr const char* kTimedThreadsSymbol = "warpglassTimedThreads";

struct TimedThread {
    /// 0 if the slot is free.
    std::int32_t thread;
    std::int32_t timer;
    std::uint64_t snapshot;
};

struct TimedThreads {
    /// Unlikely numbers, since anything may lie here while the library is being loaded. The timers stop for good where
    /// they could harm the program.
    enum class State : std::uint64_t { Unused = 0, Running = 0x5747'5449'4D45'5231, Stopped = 0x5747'5449'4D45'5230 };

    State state;
    /// Each timer counts against the user's limit on pending signals, so further threads get none.
    std::array<TimedThread, 1024> slots;
};

} // namespace wg::spool
