#pragma once

#include <cstdint>

// What a launcher and its supervisor say over their socket. The launcher first sends the size of the set-up, and then
// its fields, each ended by a zero byte. Every later byte asks for a `CaughtUp`.
namespace wg::supervisor {

/// The program's variables follow, as NAME=VALUE. Its arguments are on the supervisor's command line.
enum SetUpField : std::uint8_t { kExecutable, kDirectory, kOutputFile, kSpoolFolder, kFirstVariable };

enum class Event : std::uint32_t {
    /// `number` is the pid.
    Started,
    /// The message follows, up to the end of the stream.
    CannotStart,
    /// `number` is the exit code, or the signal.
    Exited,
    Killed,
    /// The supervisor itself got the signal `number`.
    Signalled,
    /// The same, from the program or a descendant.
    SignalledByProgram,
    /// Every signal that it got before it was asked has been reported.
    CaughtUp,
    /// The program and all of its descendants have ended.
    AllEnded,
};

struct Report {
    Event event{};
    std::int32_t number = 0;
};

} // namespace wg::supervisor
