#pragma once

#include "core/model/source_frame.h"

#include <optional>
#include <span>

// Whose code a stack's frames are, and what they say of a wait. Stacks go innermost first.
namespace wg {

/// A native frame of CPython itself.
bool isOfInterpreter(const SourceFrame& frame);

/// Of the system, the compiler or the CUDA Toolkit.
bool isInstalledHeader(std::string_view file);
/// Not of the system, CUDA, Python or an installed package.
bool isUsers(const SourceFrame& frame);
/// The user's, or that of a package other than PyTorch: many models come from one.
bool isModelCode(const SourceFrame& frame);
/// nvcc gives each kernel a host function of its name and at its line, which only passes the launch on to a stub.
bool isKernelsHostSide(const SourceFrame& frame, const SourceFrame& callee);
/// The innermost frame of the user's. One with a line comes before one without, since libraries seldom have lines.
std::optional<std::size_t> usersFrameOf(std::span<const SourceFrame> frames);

enum class Awaited : std::uint8_t { Unknown, Sleep, Gil, Gpu, Thread, Child, File, Message, Ranks, Batch };

/// For a thread that is known to wait.
Awaited awaitedBy(std::span<const SourceFrame> frames);
/// "waits for the GIL".
std::string_view describe(Awaited awaited);

} // namespace wg
