#pragma once

#include <cstdint>
#include <optional>
#include <span>

// CPython's frames, read straight from its memory. `Memory` is a `MemoryCache`. All of it may be used in a signal
// handler, and none of it trusts what it reads, since the interpreter may be halfway through a call.
namespace wg::spool {

/// Offsets in bytes, in the structs of one version on a 64-bit machine. What a version lacks is 0.
struct PythonLayout {
    int minor = 0;
    std::uint64_t firstInterpreter = 0, nextInterpreter = 0, firstThread = 0;
    /// Of a thread's state. Up to 3.12 each call of the evaluation loop leaves a "C frame" on the native stack.
    std::uint64_t nextThread = 0, pthread = 0, threadsFrame = 0, threadsCFrame = 0;
    std::uint64_t cFramesFrame = 0, previousCFrame = 0;
    std::uint64_t previousFrame = 0, code = 0, instruction = 0, isEntry = 0, owner = 0;
    /// Of a code object.
    std::uint64_t file = 0, name = 0, lineTable = 0, firstLine = 0, bytecode = 0;
    /// Where the characters of an ASCII string begin, and those of any other.
    std::uint64_t asciiText = 0, otherText = 0;
};

/// Where an interpreter's symbols lie. A missing one is 0.
struct PythonSymbols {
    /// `_PyRuntime`.
    std::uint64_t runtime = 0;
    /// `Py_Version`, new in 3.11.
    std::uint64_t version = 0;
    /// `PyIter_Send`, new in 3.10.
    std::uint64_t iterSend = 0;
};

/// From 3.13 the runtime begins with a table of its own offsets, whose layout is fixed for each minor version.
template <typename Memory>
std::optional<PythonLayout> describedLayoutOf(Memory& memory, std::uint64_t runtime, int minor) {
    constexpr std::uint64_t kIsFreeThreaded = 16;
    if (memory.read(runtime + kIsFreeThreaded) != 0) {
        return std::nullopt;
    }
    const auto entry = [&](std::uint64_t in313, std::uint64_t in314) {
        return memory.read(runtime + (minor == 13 ? in313 : in314));
    };
    // clang-format off
    return PythonLayout{
        .minor = minor, .firstInterpreter = entry(40, 40), .nextInterpreter = entry(64, 64), .firstThread = entry(72, 72),
        .nextThread = entry(168, 192), .pthread = entry(192, 216), .threadsFrame = entry(184, 208),
        .previousFrame = entry(232, 256), .code = entry(240, 264), .instruction = entry(248, 272), .owner = entry(264, 288),
        .file = entry(280, 320), .name = entry(296, 336), .lineTable = entry(304, 344), .firstLine = entry(312, 352),
        .bytecode = entry(344, 384), .asciiText = 40, .otherText = 56};
    // clang-format on
}

/// Empty unless it is 3.10 to 3.14, with the GIL.
template <typename Memory>
std::optional<PythonLayout> pythonLayoutOf(Memory& memory, const PythonSymbols& symbols) {
    const std::uint64_t only310 = symbols.iterSend != 0 ? 0x030A : 0;
    const std::uint64_t version = symbols.version != 0 ? memory.read(symbols.version) >> 16U : only310;
    // clang-format off
    switch (symbols.runtime != 0 ? version : 0) {
    case 0x030A: return PythonLayout{
        .minor = 10, .firstInterpreter = 32, .firstThread = 8, .nextThread = 8, .pthread = 176, .threadsFrame = 24,
        .threadsCFrame = 48, .previousCFrame = 8, .previousFrame = 24, .code = 32, .instruction = 96,
        .file = 104, .name = 112, .lineTable = 120, .firstLine = 40, .asciiText = 48, .otherText = 72};
    case 0x030B: return PythonLayout{
        .minor = 11, .firstInterpreter = 40, .firstThread = 16, .nextThread = 8, .pthread = 152, .threadsCFrame = 56,
        .cFramesFrame = 8, .previousCFrame = 16, .previousFrame = 48, .code = 32, .instruction = 56, .isEntry = 68,
        .file = 112, .name = 128, .lineTable = 136, .firstLine = 72, .bytecode = 184, .asciiText = 48, .otherText = 72};
    case 0x030C: return PythonLayout{
        .minor = 12, .firstInterpreter = 40, .firstThread = 72, .nextThread = 8, .pthread = 136, .threadsCFrame = 56,
        .previousFrame = 8, .instruction = 56, .owner = 70,
        .file = 112, .name = 128, .lineTable = 136, .firstLine = 68, .bytecode = 192, .asciiText = 40, .otherText = 56};
    case 0x030D: return describedLayoutOf(memory, symbols.runtime, 13);
    case 0x030E: return describedLayoutOf(memory, symbols.runtime, 14);
    default: return std::nullopt;
    }
    // clang-format on
}

struct RawPythonFrame {
    /// The address of its code object.
    std::uint64_t code;
    /// An address in the native frame that evaluates it, or 0 if that is not known.
    std::uint64_t evaluator;
    std::int64_t bytecodeOffset;
};

/// Deeper stacks lose their outer frames.
inline constexpr std::size_t kMostPythonFrames = 512;

/// Those of one thread, innermost first.
template <typename Memory>
std::span<RawPythonFrame> readPythonFrames(Memory& memory, const PythonLayout& layout, std::uint64_t threadState,
                                           std::span<RawPythonFrame> room) {
    // From 3.12 each call of the evaluation loop links a frame on the native stack into the list.
    constexpr std::uint8_t kFirstNativeOwner = 3;
    constexpr std::uint64_t kTagBits = 7;
    std::uint64_t cFrame = layout.threadsCFrame != 0 ? memory.read(threadState + layout.threadsCFrame) : 0;
    std::uint64_t frame =
        memory.read(layout.threadsFrame != 0 ? threadState + layout.threadsFrame : cFrame + layout.cFramesFrame);
    std::size_t count = 0;
    std::size_t placed = 0;
    const auto placeIn = [&](std::uint64_t evaluator) {
        for (; placed < count; ++placed) {
            room[placed].evaluator = evaluator;
        }
    };
    for (std::size_t steps = 0; frame != 0 && count < room.size() && steps < 2 * room.size(); ++steps) {
        if (layout.owner != 0 && memory.template read<std::uint8_t>(frame + layout.owner) >= kFirstNativeOwner) {
            placeIn(frame);
        } else {
            const std::uint64_t code = memory.read(frame + layout.code) & ~kTagBits;
            const std::int64_t offset =
                layout.minor == 10
                    ? std::int64_t{2} * memory.template read<std::int32_t>(frame + layout.instruction)
                    : static_cast<std::int64_t>(memory.read(frame + layout.instruction) - code - layout.bytecode);
            room[count++] = {.code = code, .evaluator = 0, .bytecodeOffset = offset};
            if (layout.minor == 10 ||
                (layout.isEntry != 0 && memory.template read<std::uint8_t>(frame + layout.isEntry) != 0)) {
                placeIn(cFrame);
                cFrame = memory.read(cFrame + layout.previousCFrame);
            }
        }
        frame = memory.read(frame + layout.previousFrame);
    }
    return room.first(count);
}

/// Visits both kinds innermost first, with each Python frame just inside the native frame that evaluates it. A native
/// frame has a `stackPointer`, and ends at that of its caller.
void interleave(const auto& native, const auto& python, auto visitNative, auto visitPython) {
    auto next = python.begin();
    for (std::size_t depth = 0; depth < native.size(); ++depth) {
        const std::uint64_t end = depth + 1 < native.size() ? native[depth + 1].stackPointer : 0;
        for (; next != python.end() && next->evaluator < end; ++next) {
            visitPython(*next);
        }
        visitNative(native[depth]);
    }
    for (; next != python.end(); ++next) {
        visitPython(*next);
    }
}

} // namespace wg::spool
