#include "core/analysis/paging/paged_memory.h"

#include "core/import/import_cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

namespace wg {
namespace {

constexpr std::size_t kLeastResidentPages = 4;
constexpr std::size_t kMostPagesOfExtent = 64;

std::function<void()>& watchOfThread() {
    thread_local std::function<void()> onPage;
    return onPage;
}

std::size_t inSystemPages(std::size_t bytes) {
    const auto unit = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return (bytes + unit - 1) / unit * unit;
}

} // namespace

class PagedMemory::Store {
public:
    explicit Store(std::size_t pageBytes) : m_pageBytes(pageBytes) {}
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    ~Store() {
        for (const std::span<std::byte> extent : m_extents) {
            munmap(extent.data(), extent.size());
        }
    }

    void addPage() {
        // Neighbours count as one mapping, and a process may have only 65,530.
        if (m_unused.empty()) {
            const std::size_t bytes = std::clamp<std::size_t>(m_pages.size(), 1, kMostPagesOfExtent) * m_pageBytes;
            m_unused =
                m_extents.emplace_back(map(nullptr, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), bytes);
        }
        m_pages.push_back({m_unused.data()});
        m_unused = m_unused.subspan(m_pageBytes);
    }

    void* admit(std::size_t number, std::span<void*> resident, std::size_t mostResidentPages) {
        const std::scoped_lock lock(m_mutex);
        Page& page = m_pages[number];
        if (std::atomic_ref(resident[number]).load(std::memory_order_relaxed) != nullptr) {
            return page.address;
        }
        if (m_admitted.size() == mostResidentPages) {
            evict(m_admitted.front());
            std::atomic_ref(resident[m_admitted.front()]).store(nullptr, std::memory_order_relaxed);
            m_admitted.pop_front();
        }
        // One call is quicker than a fault for every 4 KiB. Most arrays never fill their first page.
        if (!page.isInFile && number > 0) {
            madvise(page.address, m_pageBytes, MADV_POPULATE_WRITE);
        }
        m_admitted.push_back(number);
        std::atomic_ref(resident[number]).store(page.address, std::memory_order_relaxed);
        return page.address;
    }

private:
    struct Page {
        void* address = nullptr;
        bool isInFile = false;
    };

    static std::byte* map(void* address, std::size_t bytes, int flags, int file, off_t offset) {
        void* mapped = mmap(address, bytes, PROT_READ | PROT_WRITE, flags, file, offset);
        if (mapped == MAP_FAILED) {
            throw std::bad_alloc();
        }
        return static_cast<std::byte*>(mapped);
    }

    void evict(std::size_t number) {
        Page& page = m_pages[number];
        if (page.isInFile) {
            madvise(page.address, m_pageBytes, MADV_DONTNEED);
            return;
        }
        if (!m_file) {
            m_file.emplace(ImportCache::ofUser().newScratchFile());
        }
        // Written through the mapping, a full disk would be a signal and not an error.
        const auto offset = static_cast<off_t>(number * m_pageBytes);
        m_file->write(offset, {static_cast<const std::byte*>(page.address), m_pageBytes});
        page = {map(page.address, m_pageBytes, MAP_SHARED | MAP_FIXED, m_file->descriptor(), offset), true};
        prepareFileFrom(offset + static_cast<off_t>(m_pageBytes));
    }

    /// Most of a write's time goes into finding memory to cache it in. Reading the room first lets another core do
    /// that.
    void prepareFileFrom(off_t offset) {
        constexpr off_t kAheadBytes = off_t{8} << 20U;
        constexpr off_t kPieceBytes = off_t{128} << 10U;
        if (offset < kAheadBytes || offset + kAheadBytes <= m_preparedBytes) {
            return;
        }
        const off_t first = std::max(offset, m_preparedBytes);
        m_preparedBytes = first + kAheadBytes;
        m_file->reserve(first, kAheadBytes);
        m_preparing = std::async(std::launch::async, [&file = *m_file, first] {
            std::vector<std::byte> piece(kPieceBytes);
            for (off_t done = 0; done < kAheadBytes; done += kPieceBytes) {
                file.read(first + done, piece);
            }
        });
    }

    std::size_t m_pageBytes;
    std::mutex m_mutex;
    std::vector<std::span<std::byte>> m_extents;
    /// Of the last of those.
    std::span<std::byte> m_unused;
    std::vector<Page> m_pages;
    /// The oldest first.
    std::deque<std::size_t> m_admitted;
    std::optional<ScratchFile> m_file;
    off_t m_preparedBytes = 0;
    /// After the file, so that it ends first.
    std::future<void> m_preparing;
};

PagedMemory::PagedMemory(std::size_t pageBytes, std::size_t residentBytes)
    : m_pageBytes(inSystemPages(pageBytes)),
      m_mostResidentPages(std::max(residentBytes / m_pageBytes, kLeastResidentPages)) {}

PagedMemory::PagedMemory(PagedMemory&&) noexcept = default;
PagedMemory& PagedMemory::operator=(PagedMemory&&) noexcept = default;
PagedMemory::~PagedMemory() = default;

void PagedMemory::addPage() {
    if (!m_store) {
        m_store = std::make_unique<Store>(m_pageBytes);
    }
    m_store->addPage();
    m_resident.push_back(nullptr);
}

void* PagedMemory::admit(std::size_t number) const {
    PagingWatch::callNow();
    return m_store->admit(number, m_resident, m_mostResidentPages);
}

PagingWatch::PagingWatch(std::function<void()> onPage) : m_outer(std::exchange(watchOfThread(), std::move(onPage))) {}

void PagingWatch::callNow() {
    if (const std::function<void()>& onPage = watchOfThread()) {
        onPage();
    }
}

PagingWatch::~PagingWatch() {
    watchOfThread() = std::move(m_outer);
}

} // namespace wg
