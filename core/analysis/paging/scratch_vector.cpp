#include "core/analysis/paging/scratch_vector.h"

#include "core/analysis/paging/paged_memory.h"
#include "core/import/import_cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <map>
#include <mutex>
#include <new>
#include <thread>

namespace wg {
namespace {

/// A smaller block is not worth a file.
constexpr std::size_t kLeastMappedBytes = std::size_t{64} << 10U;
constexpr std::size_t kMostHeapBytes = std::size_t{32} << 20U;
constexpr std::int64_t kMostResidentBytes = std::int64_t{32} << 20U;
/// A process may have 65,530 mappings.
constexpr std::size_t kMostMappedBlocks = 30'000;
constexpr std::chrono::milliseconds kTrimPeriod{10};

/// Of all the files that this process has mapped.
std::int64_t residentFileBytes() {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

class ScratchPool {
public:
    static ScratchPool& ofProcess() {
        // Never destroyed, since a thread may still free a block while the process ends.
        static ScratchPool& pool = *new ScratchPool(); // NOLINT(cppcoreguidelines-owning-memory)
        return pool;
    }

    void* allocate(std::size_t bytes) {
        const std::scoped_lock lock(m_mutex);
        if (m_heapBytes + bytes <= kMostHeapBytes || m_mapped.size() == kMostMappedBlocks) {
            void* address = ::operator new(bytes);
            m_heapBytes += bytes;
            return address;
        }
        const ScratchFile file = ImportCache::ofUser().newScratchFile();
        file.reserve(0, static_cast<std::int64_t>(bytes));
        void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
        if (address == MAP_FAILED) {
            throw std::bad_alloc();
        }
        m_mapped.emplace(address, bytes);
        if (!m_trimmer.joinable()) {
            m_trimmer = std::jthread([this](const std::stop_token& quit) { trimUntil(quit); });
        }
        return address;
    }

    void free(void* address, std::size_t bytes) {
        // Joined once the lock is released.
        std::jthread idleTrimmer;
        const std::scoped_lock lock(m_mutex);
        if (m_mapped.erase(address) == 0) {
            m_heapBytes -= bytes;
            ::operator delete(address);
            return;
        }
        munmap(address, bytes);
        if (m_mapped.empty()) {
            idleTrimmer = std::move(m_trimmer);
        }
    }

private:
    /// The system would take these pages back only once it ran short. A batch system that polls the process's size may
    /// have ended it by then.
    void trimUntil(const std::stop_token& quit) {
        std::condition_variable_any never;
        std::int64_t trimmedBytes = residentFileBytes();
        for (std::unique_lock lock(m_mutex);
             !never.wait_for(lock, quit, kTrimPeriod, [&] { return quit.stop_requested(); });) {
            const std::int64_t nowBytes = residentFileBytes();
            trimmedBytes = std::min(trimmedBytes, nowBytes);
            if (nowBytes - trimmedBytes > kMostResidentBytes) {
                for (const auto& [address, bytes] : m_mapped) {
                    madvise(address, bytes, MADV_DONTNEED);
                }
                trimmedBytes = residentFileBytes();
            }
        }
    }

    std::mutex m_mutex;
    /// In blocks that are large enough to map.
    std::size_t m_heapBytes = 0;
    std::map<void*, std::size_t> m_mapped;
    std::jthread m_trimmer;
};

} // namespace

void* allocateScratch(std::size_t bytes) {
    if (bytes < kLeastMappedBytes) {
        return ::operator new(bytes);
    }
    PagingWatch::callNow();
    return ScratchPool::ofProcess().allocate(bytes);
}

void freeScratch(void* address, std::size_t bytes) noexcept {
    if (bytes < kLeastMappedBytes) {
        ::operator delete(address);
    } else {
        ScratchPool::ofProcess().free(address, bytes);
    }
}

} // namespace wg
