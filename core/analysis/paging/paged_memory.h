#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace wg {

/// Tests shrink these, to reach the paths of large sessions with a few hundred events.
struct PagingTuning {
    /// A page holds 2^this many elements.
    unsigned pageBits = 16;
    /// Of one array. It keeps a few pages in any case.
    std::size_t residentBytes = std::size_t{8} << 20U;
};

/// Pages of zeroed memory, of which only those that were asked for last are resident. The others are in a scratch file
/// that has no name, and is made when it is first needed.
///
/// A page keeps its address throughout, since the file is mapped in its place. Several threads may read at once.
class PagedMemory {
public:
    PagedMemory(std::size_t pageBytes, std::size_t residentBytes);
    PagedMemory(PagedMemory&& other) noexcept;
    PagedMemory& operator=(PagedMemory&& other) noexcept;
    ~PagedMemory();

    [[nodiscard]] std::size_t pageCount() const { return m_resident.size(); }
    void addPage();
    /// Throws `Error` if another page has to make way and the disk is full.
    [[nodiscard, gnu::always_inline]] void* page(std::size_t number) const {
        void* address = std::atomic_ref(m_resident[number]).load(std::memory_order_relaxed);
        return address != nullptr ? address : admit(number);
    }

private:
    class Store;

    [[nodiscard, gnu::cold]] void* admit(std::size_t number) const;

    std::size_t m_pageBytes;
    std::size_t m_mostResidentPages;
    /// By page; null unless it is resident.
    mutable std::vector<void*> m_resident;
    std::unique_ptr<Store> m_store;
};

/// While it lives, its thread calls `onPage` before it pages anything in or takes a large scratch block. So any long
/// pass can be cancelled.
class PagingWatch {
public:
    explicit PagingWatch(std::function<void()> onPage);
    PagingWatch(const PagingWatch&) = delete;
    PagingWatch& operator=(const PagingWatch&) = delete;
    ~PagingWatch();

    /// For a thread that only waits.
    static void callNow();

private:
    std::function<void()> m_outer;
};

} // namespace wg
