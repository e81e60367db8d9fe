#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wg {

/// The C++ spelling of a mangled symbol; any other text comes back unchanged.
std::string demangle(const std::string& symbol);

/// Labels for the kernels of one session, in the same order. Each is the bare function name, followed by just those
/// template arguments, parameters or namespaces that tell it from its namesakes. No two labels are equal.
std::vector<std::string> briefKernelNames(std::span<const std::string_view> fullNames);

/// For each of `names`, the position among `others` of the same kernel. Profilers spell one kernel differently, leaving
/// out namespaces, casts or all arguments. A name that could be either of two has no match, nor has an empty one.
std::vector<std::optional<std::size_t>> matchKernelNames(std::span<const std::string_view> names,
                                                         std::span<const std::string_view> others);

/// The function's own name, with no scope and no arguments.
std::string_view bareKernelName(std::string_view fullName);

/// Whether it belongs to a library of collectives, whose kernels wait for their peers.
bool isCommunicationKernel(std::string_view fullName);

} // namespace wg
