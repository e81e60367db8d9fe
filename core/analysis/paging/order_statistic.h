#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <ranges>

namespace wg {

/// The value that would stand at index `rank` if all were sorted, from a few passes and with no copy of them. None may
/// be negative.
template <std::ranges::forward_range Values>
auto valueOfRank(const Values& values, std::size_t rank) {
    constexpr unsigned kDigitBits = 11;
    // The bits of a positive double are in the order of its value too.
    const auto bitsOf = [](auto value) { return std::bit_cast<std::uint64_t>(value); };
    std::uint64_t anyBits = 0;
    for (const auto value : values) {
        anyBits |= bitsOf(value);
    }
    std::uint64_t head = 0;
    for (auto shift = static_cast<unsigned>(std::bit_width(anyBits)); shift > 0;) {
        const unsigned bits = std::min(shift, kDigitBits);
        shift -= bits;
        head <<= bits;
        std::array<std::size_t, 1U << kDigitBits> counts{};
        for (const auto value : values) {
            if (const std::uint64_t digit = (bitsOf(value) >> shift) - head; digit >> bits == 0) {
                ++counts.at(digit);
            }
        }
        for (std::size_t digit = 0; rank >= counts.at(digit); ++digit, ++head) {
            rank -= counts.at(digit);
        }
    }
    return std::bit_cast<std::ranges::range_value_t<Values>>(head);
}

} // namespace wg
