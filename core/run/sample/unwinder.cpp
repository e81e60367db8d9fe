#include "core/run/sample/unwinder.h"

#include <algorithm>
#include <cstring>

namespace wg::sample {
namespace {

constexpr std::size_t kMostNativeFrames = 1024;
constexpr std::uint64_t kWordBytes = 8;

std::int64_t int32In(std::string_view code) {
    std::int32_t value = 0;
    std::memcpy(&value, code.data(), std::min(code.size(), sizeof(value)));
    return value;
}

/// Without unwinding tables, as in generated code, frame pointers are the only hope.
KnownRegisters callerByFramePointer(const KnownRegisters& registers, const WordReader& read) {
    KnownRegisters caller;
    if (const std::optional<std::uint64_t> frame = registers.get(spool::kFramePointer)) {
        caller.set(spool::kFramePointer, read(*frame));
        caller.set(spool::kProgramCounter, read(*frame + kWordBytes));
        caller.set(spool::kStackPointer, *frame + 2 * kWordBytes);
    }
    return caller;
}

} // namespace

std::string Unwinder::codeAt(std::uint64_t address, std::size_t bytes) {
    std::string code(bytes, '\0');
    for (char& byte : code) {
        byte = m_memory.read<char>(address++);
    }
    return code;
}

std::optional<NativeFrame> Unwinder::frameAt(std::uint64_t programCounter, std::uint64_t stackPointer, bool isCaller) {
    const std::uint64_t address = programCounter - (isCaller ? 1 : 0);
    if (programCounter != 0 && !m_code.isCode(address)) {
        m_onUnknownCode();
    }
    const CodePlace* place = m_code.placeOf(address);
    if (place == nullptr) {
        return std::nullopt;
    }
    return NativeFrame{place->file, address - place->bias, place->bias, programCounter, stackPointer};
}

Unwinder::Call Unwinder::callBefore(std::uint64_t returnAddress) {
    constexpr std::size_t kLongestCall = 7;
    constexpr std::size_t kDirectCallBytes = 5;
    if (!m_code.isCode(returnAddress - 1)) {
        return {};
    }
    const std::string code = codeAt(returnAddress - kLongestCall, kLongestCall);
    if (const std::string_view call = std::string_view(code).substr(kLongestCall - kDirectCallBytes);
        call.starts_with('\xe8')) {
        const std::uint64_t target = returnAddress + static_cast<std::uint64_t>(int32In(call.substr(1)));
        if (m_code.isCode(target)) {
            return {true, target};
        }
    }
    // One through a pointer is 0xff, then a byte whose middle bits are 2, then up to five more.
    for (std::size_t at = 0; at + 1 < code.size(); ++at) {
        if (code[at] == '\xff' && (code[at + 1] & 0x38) == 0x10) {
            return {true, 0};
        }
    }
    return {};
}

/// By the first `sub $N, %rsp` of its prologue.
std::uint64_t Unwinder::reservedBytes(std::uint64_t function) {
    constexpr std::size_t kLongestPrologue = 80;
    const std::string code = codeAt(function, kLongestPrologue);
    const std::size_t small = code.find("\x48\x83\xec");
    const std::size_t large = code.find("\x48\x81\xec");
    if (std::min(small, large) >= code.size() - 7) {
        return 0;
    }
    const std::int64_t bytes = small < large ? std::int64_t{static_cast<std::int8_t>(code[small + 3])}
                                             : int32In(std::string_view(code).substr(large + 3));
    return static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 0));
}

/// Whether it has aligned its stack pointer or allocated on the stack by then: `and $N, %rsp`, or `sub %REGISTER,
/// %rsp`.
bool Unwinder::variesInSize(std::uint64_t function, std::uint64_t programCounter) {
    constexpr std::uint64_t kMostSearchedBytes = 8192;
    const std::string code = codeAt(function, std::min(programCounter - function, kMostSearchedBytes));
    for (std::size_t at = 0; at + 3 <= code.size(); ++at) {
        const bool isAnd = (code[at + 1] == '\x83' || code[at + 1] == '\x81') && code[at + 2] == '\xe4';
        const bool isSubtraction = code[at + 1] == '\x29' && (code[at + 2] & 0xc7) == 0xc4;
        if ((code[at] == '\x48' || code[at] == '\x4c') && (isAnd || isSubtraction)) {
            return true;
        }
    }
    return false;
}

/// As the linker's stubs for other libraries' functions are, with or without `endbr64` and `bnd` in front.
bool Unwinder::isJump(std::uint64_t address) {
    const std::string code = codeAt(address, 7);
    return code.find("\xff\x25") != std::string::npos || code.starts_with('\xe9');
}

/// The kernel shows no frame pointer for a waiting thread. Where a frame needs one, its prologue says where the return
/// address is, unless its size varies. Then stale return addresses lie in between, and the call must lead here.
std::optional<std::uint64_t> Unwinder::searchFrameAddress(const NativeFrame& frame, const FrameRule& rule,
                                                          const WordReader& read) {
    constexpr std::uint64_t kFarthestBytes = std::uint64_t{128} << 10U;
    constexpr std::uint64_t kAlignment = 16;
    const std::uint64_t function = frame.file->startOfFunction(frame.address) + frame.bias;
    const std::uint64_t least = frame.stackPointer + rule.pushedBytes() + reservedBytes(function);
    const std::uint64_t first = (least + kAlignment - 1) / kAlignment * kAlignment;
    for (std::uint64_t candidate = first; candidate < first + kFarthestBytes; candidate += kAlignment) {
        const Call call = callBefore(read(candidate - kWordBytes));
        if (call.isCall && (call.target == 0 || call.target == function || isJump(call.target) ||
                            (candidate == first && !variesInSize(function, frame.programCounter)))) {
            return candidate;
        }
    }
    return std::nullopt;
}

std::vector<NativeFrame> Unwinder::unwind(KnownRegisters registers, std::span<const std::byte> copy) {
    const WordReader read = [this, copy, start = registers.values[spool::kStackPointer]](std::uint64_t address) {
        if (address - start >= copy.size() || copy.size() - (address - start) < kWordBytes) {
            return m_memory.read(address);
        }
        std::uint64_t word = 0;
        std::memcpy(&word, &copy[address - start], sizeof(word));
        return word;
    };
    std::vector<NativeFrame> frames;
    for (bool isCaller = false; frames.size() < kMostNativeFrames;) {
        const std::uint64_t stackPointer = registers.values[spool::kStackPointer];
        const std::optional<NativeFrame> frame =
            frameAt(registers.values[spool::kProgramCounter], stackPointer, isCaller);
        if (!frame) {
            break;
        }
        frames.push_back(*frame);
        const std::optional<FrameRule> none;
        const std::optional<FrameRule>& rule = frame->file ? frame->file->ruleAt(frame->address) : none;
        if (!rule) {
            registers = callerByFramePointer(registers, read);
        } else if (const std::optional<std::uint64_t> known = rule->frameAddress(registers, read)) {
            registers = rule->callerOf(registers, *known, read);
        } else if (const std::optional<std::uint64_t> found = searchFrameAddress(*frame, *rule, read)) {
            registers.set(spool::kFramePointer, *found - 2 * kWordBytes);
            registers = rule->callerOf(registers, *found, read);
        } else {
            break;
        }
        isCaller = !rule || !rule->isOfSignal();
        if (isCaller && registers.values[spool::kStackPointer] < stackPointer) {
            break;
        }
    }
    return frames;
}

std::vector<NativeFrame> Unwinder::stillOnStack(const std::vector<NativeFrame>& earlier) {
    std::vector<NativeFrame> frames;
    for (auto frame = earlier.rbegin(); frame != earlier.rend(); ++frame) {
        // A caller's stack pointer lies just above the return address of its latest call.
        const std::uint64_t returnAddress = m_memory.read(frame->stackPointer - kWordBytes);
        if (returnAddress == frame->programCounter || std::next(frame) == earlier.rend()) {
            frames.push_back(*frame);
            continue;
        }
        if (const Call call = callBefore(returnAddress); call.isCall) {
            frames.push_back(*frameAt(returnAddress, frame->stackPointer, true));
            if (call.target != 0 && !isJump(call.target)) {
                frames.push_back(*frameAt(call.target, frame->stackPointer - kWordBytes, false));
            }
        }
        break;
    }
    std::ranges::reverse(frames);
    return frames;
}

} // namespace wg::sample
