#include "core/base/this_process.h"

#include <unistd.h>

#include <array>
#include <climits>

namespace wg {

std::string hostName() {
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    return host.data();
}

std::int64_t ownPid() {
    return getpid();
}

} // namespace wg
