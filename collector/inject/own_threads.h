#pragma once

#include <cstdint>
#include <functional>

namespace wg::collector {

/// Runs `work` on a detached thread that gets none of the program's signals. The name has at most 15 bytes.
void startOwnThread(const char* name, std::function<void()> work);

/// Whether the collector started the thread of this id, whose CUDA calls are therefore not the program's.
bool isOwnThread(std::uint32_t thread);

} // namespace wg::collector
