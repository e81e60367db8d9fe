#pragma once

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

} // namespace wg
