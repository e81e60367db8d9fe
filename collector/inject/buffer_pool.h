#pragma once

#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace wg::collector {

/// Buffers for CUPTI, which clears them itself. A promise of zeroed ones would also bind a profiler in the program.
class BufferPool {
public:
    /// One unfinished kernel holds back its whole buffer, so a smaller one loses less in a crash.
    static constexpr std::size_t kBufferBytes = std::size_t{1} << 20U;

    BufferPool() { m_idle.reserve(kMaxIdle); }

    /// Null if memory has run out; CUPTI then counts what it drops.
    std::uint8_t* take() {
        const std::lock_guard lock(m_mutex);
        if (m_idle.empty()) {
            return static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
        }
        std::uint8_t* buffer = m_idle.back();
        m_idle.pop_back();
        return buffer;
    }

    void giveBack(std::uint8_t* buffer) {
        const std::lock_guard lock(m_mutex);
        if (m_idle.size() < kMaxIdle) {
            m_idle.push_back(buffer);
        } else {
            std::free(buffer);
        }
    }

private:
    static constexpr std::size_t kMaxIdle = 32;

    std::mutex m_mutex;
    std::vector<std::uint8_t*> m_idle;
};

} // namespace wg::collector
