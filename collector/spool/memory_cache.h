#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

// Reading memory that may not be there, of this process or another. All of it may be used in a signal handler.
namespace wg::spool {

/// Not through the C library, which sets errno and which sanitizers intercept. A failure is a negative errno.
inline long systemCall(long number, std::array<std::uintptr_t, 6> arguments) {
#ifdef __x86_64__
    long result = number;
    asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
                 : "+a"(result)
                 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(arguments[3]), "r"(arguments[4]),
                   "r"(arguments[5])
                 : "rcx", "r8", "r9", "r10", "r11", "memory");
    return result;
#else
    return -ENOSYS;
#endif
}

inline std::uintptr_t addressOf(const volatile void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// From the process that `thread` belongs to. Gives how many bytes came before the first that cannot be read.
inline std::size_t readMemory(int thread, std::uint64_t address, std::span<std::byte> into) {
    const iovec local{into.data(), into.size()};
    const iovec remote{reinterpret_cast<void*>(address), into.size()}; // NOLINT(performance-no-int-to-ptr)
    const long bytes = systemCall(SYS_process_vm_readv,
                                  {static_cast<std::uintptr_t>(thread), addressOf(&local), 1, addressOf(&remote), 1});
    return bytes < 0 ? 0 : static_cast<std::size_t>(bytes);
}

/// Saves a system call for each word. A block is as it was when it was first read after `begin`.
template <std::size_t BlockBytes, std::size_t Blocks>
class MemoryCache {
public:
    void begin(int thread) {
        m_thread = thread;
        ++m_round;
    }

    [[nodiscard]] int thread() const { return m_thread; }

    /// 0 if it cannot be read. It must be aligned.
    template <typename Value = std::uint64_t>
    Value read(std::uint64_t address) {
        const std::uint64_t start = address / BlockBytes * BlockBytes;
        Block& block = m_blocks[address / BlockBytes % Blocks];
        if (block.round != m_round || block.start != start) {
            block.round = m_round;
            block.start = start;
            block.readBytes = readMemory(m_thread, start, block.bytes);
        }
        Value value{};
        if (address - start + sizeof(Value) <= block.readBytes) {
            __builtin_memcpy(&value, &block.bytes[address - start], sizeof(Value));
        }
        return value;
    }

private:
    struct Block {
        std::uint64_t round;
        std::uint64_t start;
        std::size_t readBytes;
        std::array<std::byte, BlockBytes> bytes;
    };

    int m_thread = 0;
    std::uint64_t m_round = 0;
    std::array<Block, Blocks> m_blocks{};
};

} // namespace wg::spool
