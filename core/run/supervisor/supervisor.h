#pragma once

#include <string>
#include <vector>

namespace wg::supervisor {

/// The work of `wg-supervisor`, a small process between a launcher and its program. It adopts the program's orphans, so
/// that the launcher knows when the last has ended. It gets a signal to a group only if the program does, so that the
/// launcher can tell a signal to the whole job from one to itself alone. And it opens spools for processes that may
/// not. Returns when every descendant has ended, even if the launcher has gone before.
void supervise(int launcherSocket, const std::vector<std::string>& arguments);

} // namespace wg::supervisor
