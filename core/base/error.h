#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace wg {

/// A failure whose message is meant for the user: it names the cause and, where there is one, the fix.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Unwinds work that the user no longer wants.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("Cancelled.") {}
};

} // namespace wg
