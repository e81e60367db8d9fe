#pragma once

#include <filesystem>

namespace wg::test {

/// A small simulated session with one of everything that an event can carry. On thread 5: the range "step", and in it
/// the operator aten::mm with arguments of every type, a cuBLAS call, its launch with a call stack, and its kernel. On
/// thread 6: MmBackward0, which aten::mm is linked to, and an OS call with a stack. Three samples, and a counter with a
/// unit and an argument.
void writeDetailedSession(const std::filesystem::path& path);

} // namespace wg::test
