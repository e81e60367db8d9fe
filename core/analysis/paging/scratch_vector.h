#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace wg {

/// Takes from the heap while that holds little of these, and then maps scratch files. Throws `Error` if the disk is
/// full, and whatever the thread's `PagingWatch` throws.
[[nodiscard]] void* allocateScratch(std::size_t bytes);
void freeScratch(void* address, std::size_t bytes) noexcept;

template <typename Element>
struct ScratchAllocator {
    using value_type = Element;

    ScratchAllocator() = default;
    template <typename Other>
    explicit ScratchAllocator(const ScratchAllocator<Other>& /*other*/) {}

    Element* allocate(std::size_t count) { return static_cast<Element*>(allocateScratch(bytesOf(count))); }
    void deallocate(Element* first, std::size_t count) { freeScratch(first, bytesOf(count)); }
    bool operator==(const ScratchAllocator&) const = default;

private:
    static std::size_t bytesOf(std::size_t count) {
        return count * sizeof(Element); // NOLINT(bugprone-sizeof-expression): it may be a pointer
    }
};

/// A list that may be larger than memory and must be contiguous, to be sorted or pointed into. One that is only
/// appended to and indexed is quicker as a `PagedArray`.
template <typename Element>
using ScratchVector = std::vector<Element, ScratchAllocator<Element>>;

/// As `std::ranges::stable_sort`, which would take room for half of them from the heap.
template <typename Element, typename Projection, typename Less = std::ranges::less>
void sortStably(ScratchVector<Element>& elements, Projection keyOf, Less isLess = {}) {
    if (std::ranges::is_sorted(elements, isLess, keyOf)) {
        return;
    }
    using Keyed = std::pair<std::remove_cvref_t<std::invoke_result_t<Projection, const Element&>>, std::size_t>;
    ScratchVector<Keyed> order;
    order.reserve(elements.size());
    for (const Element& element : elements) {
        order.emplace_back(std::invoke(keyOf, element), order.size());
    }
    std::ranges::sort(order, [&](const Keyed& a, const Keyed& b) {
        return isLess(a.first, b.first) || (!isLess(b.first, a.first) && a.second < b.second);
    });
    ScratchVector<Element> sorted;
    sorted.reserve(elements.size());
    for (const auto& [key, index] : order) {
        sorted.push_back(elements[index]);
    }
    elements = std::move(sorted);
}

} // namespace wg
