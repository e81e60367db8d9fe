#pragma once

#include <cstdint>
#include <string>

namespace wg {

std::string hostName();
std::int64_t ownPid();

} // namespace wg
