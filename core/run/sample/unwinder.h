#pragma once

#include "core/run/sample/code_map.h"
#include "core/run/sample/raw_stack.h"

namespace wg::sample {

/// Follows native stacks in one process, with or without frame pointers.
class Unwinder {
public:
    /// `onUnknownCode` may read the map again.
    Unwinder(CodeMap& code, spool::ProcessMemory& memory, std::function<void()> onUnknownCode)
        : m_code(code), m_memory(memory), m_onUnknownCode(std::move(onUnknownCode)) {}

    /// `copy` is the stack as it was, from its pointer up. The rest is read from the process as it is now.
    std::vector<NativeFrame> unwind(KnownRegisters registers, std::span<const std::byte> copy = {});

    /// The outer frames of an earlier stack that are still there, down to the call that the thread has made since.
    /// That is all that can be known of a running thread without its registers.
    std::vector<NativeFrame> stillOnStack(const std::vector<NativeFrame>& earlier);

private:
    struct Call {
        bool isCall = false;
        /// 0 for one through a pointer.
        std::uint64_t target = 0;
    };

    std::optional<NativeFrame> frameAt(std::uint64_t programCounter, std::uint64_t stackPointer, bool isCaller);
    Call callBefore(std::uint64_t returnAddress);
    std::uint64_t reservedBytes(std::uint64_t function);
    bool variesInSize(std::uint64_t function, std::uint64_t programCounter);
    bool isJump(std::uint64_t address);
    std::optional<std::uint64_t> searchFrameAddress(const NativeFrame& frame, const FrameRule& rule,
                                                    const WordReader& read);
    std::string codeAt(std::uint64_t address, std::size_t bytes);

    CodeMap& m_code;
    spool::ProcessMemory& m_memory;
    std::function<void()> m_onUnknownCode;
};

} // namespace wg::sample
