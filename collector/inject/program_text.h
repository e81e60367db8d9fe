#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Strings in the profiled program's memory, whose units have 1, 2 or 4 bytes.
namespace wg::collector {

/// How many whole units come before the first that is zero, or before the end. They may have any size.
std::size_t unitsBeforeZero(std::string_view bytes, std::size_t unitBytes);

/// The string at an address, with its zero. It ends early at `mostBytes`, or at memory that cannot be read: a program
/// that is never profiled does not notice a stale pointer in a payload.
std::string_view readableString(std::uintptr_t address, std::size_t unitBytes, std::size_t mostBytes);

/// The session's writer replaces what is not valid.
std::string utf8Of(std::string_view units, std::size_t unitBytes);

} // namespace wg::collector
