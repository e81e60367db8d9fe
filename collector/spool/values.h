#pragma once

#include <cstddef>
#include <cstdint>

/// The values of an event's NVTX payloads, one after another with no padding. Each has its own key and type, so a
/// record can be read without the program's schemas. Numbers are as the program stored them.
namespace wg::spool {

/// Of one event, with their headers and keys.
inline constexpr std::size_t kMaxValueBytes = std::size_t{32} << 10U;
/// Of lists and objects within each other.
inline constexpr int kMaxValueDepth = 16;

enum class ValueForm : std::uint8_t {
    Null,
    Signed,
    Unsigned,
    /// IEEE 754, of 2, 4 or 8 bytes.
    Real,
    BFloat16,
    Address,
    Bytes,
    Text,
    /// The values up to the matching `End` are the members of these two.
    List,
    Object,
    End,
};

/// Followed by the key, which may be empty, and then the data.
struct ValueHeader {
    ValueForm form{};
    /// Of one number.
    std::uint8_t unitBytes = 0;
    /// The data is a list of numbers.
    std::uint16_t isArray = 0;
    std::uint16_t keyBytes = 0;
    std::uint16_t dataBytes = 0;
};

} // namespace wg::spool
