#pragma once

#include "core/analysis/paging/paged_memory.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

namespace wg {

/// A list that may be far larger than memory. It is as quick as a vector where its accesses stay near a few places that
/// move steadily. References stay valid as it grows.
template <typename Element>
class PagedArray {
    static_assert(std::is_trivially_copy_constructible_v<Element> && std::is_trivially_destructible_v<Element>);

public:
    class Iterator {
    public:
        using value_type = Element;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        Iterator(const PagedArray& array, std::size_t index) : m_array(&array), m_index(index) {}

        const Element& operator*() const { return (*m_array)[m_index]; }
        Iterator& operator++() {
            ++m_index;
            return *this;
        }
        Iterator operator++(int) { return {*m_array, m_index++}; }
        bool operator==(const Iterator& other) const { return m_index == other.m_index; }

    private:
        const PagedArray* m_array = nullptr;
        std::size_t m_index = 0;
    };

    PagedArray() : PagedArray(PagingTuning()) {}
    /// It starts with `size` elements whose bytes are all zero.
    explicit PagedArray(PagingTuning tuning, std::size_t size = 0)
        : m_tuning(tuning), m_memory(sizeof(Element) << tuning.pageBits, tuning.residentBytes), m_size(size) {
        while (capacity() < size) {
            m_memory.addPage();
        }
    }
    PagedArray(const PagedArray& other) : PagedArray(other.m_tuning) {
        for (const Element& element : other) {
            add(element);
        }
    }
    PagedArray(PagedArray&& other) noexcept
        : m_tuning(other.m_tuning), m_memory(std::move(other.m_memory)), m_size(std::exchange(other.m_size, 0)) {}
    PagedArray& operator=(PagedArray other) noexcept {
        std::swap(m_tuning, other.m_tuning);
        std::swap(m_memory, other.m_memory);
        std::swap(m_size, other.m_size);
        return *this;
    }
    ~PagedArray() = default;

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] bool empty() const { return m_size == 0; }
    [[gnu::always_inline]] const Element& operator[](std::size_t index) const { return *addressOf(index); }
    [[gnu::always_inline]] Element& operator[](std::size_t index) { return *addressOf(index); }
    [[nodiscard]] const Element& front() const { return *addressOf(0); }
    [[nodiscard]] const Element& back() const { return *addressOf(m_size - 1); }
    Element& front() { return *addressOf(0); }
    Element& back() { return *addressOf(m_size - 1); }
    [[nodiscard]] Iterator begin() const { return {*this, 0}; }
    [[nodiscard]] Iterator end() const { return {*this, m_size}; }

    void add(const Element& element) {
        if (m_size == capacity()) {
            m_memory.addPage();
        }
        std::construct_at(addressOf(m_size), element);
        ++m_size;
    }
    /// Keeps that many from the front.
    void truncate(std::size_t size) { m_size = size; }

    /// The first index at which `isBefore` is false, where it is true of all before and none after. The search starts
    /// at `near`, so that it touches few pages.
    template <typename Predicate>
    [[nodiscard]] std::size_t partitionPoint(std::size_t near, Predicate isBefore) const {
        std::size_t low = std::min(near, m_size);
        std::size_t high = low;
        for (std::size_t step = 1; low > 0 && !isBefore((*this)[low - 1]); step *= 2) {
            high = low - 1;
            low = high - std::min(high, step);
        }
        for (std::size_t step = 1; high < m_size && isBefore((*this)[high]); step *= 2) {
            low = high + 1;
            high = std::min(low + step, m_size);
        }
        while (low < high) {
            const std::size_t middle = low + (high - low) / 2;
            isBefore((*this)[middle]) ? low = middle + 1 : high = middle;
        }
        return low;
    }

private:
    [[nodiscard]] std::size_t capacity() const { return m_memory.pageCount() << m_tuning.pageBits; }
    [[nodiscard, gnu::always_inline]] Element* addressOf(std::size_t index) const {
        const std::size_t page = index >> m_tuning.pageBits;
        return static_cast<Element*>(m_memory.page(page)) + (index - (page << m_tuning.pageBits));
    }

    PagingTuning m_tuning;
    PagedMemory m_memory;
    std::size_t m_size = 0;
};

/// A flag for each of very many numbers. All are false at first.
class PagedFlags {
public:
    PagedFlags(PagingTuning tuning, std::size_t size) : m_words(tuning, size / kWordBits + 1) {}

    bool operator[](std::size_t number) const { return (m_words[number / kWordBits] & bitOf(number)) != 0; }
    void set(std::size_t number, bool isSet = true) {
        std::uint64_t& word = m_words[number / kWordBits];
        word = isSet ? word | bitOf(number) : word & ~bitOf(number);
    }

private:
    static constexpr std::size_t kWordBits = 64;

    static std::uint64_t bitOf(std::size_t number) { return std::uint64_t{1} << (number % kWordBits); }

    PagedArray<std::uint64_t> m_words;
};

} // namespace wg
