#pragma once

#include <string>

namespace wg::collector {

/// Gives the reason if it cannot.
std::string startDriver();

} // namespace wg::collector
