#pragma once

#include <cstdint>

namespace wg::collector {

using NvtxExportTableGetter = const void* (*)(std::uint32_t tableId);

/// Points the NVTX calls of one binary at the recorder. NVTX asks once for each executable or library that uses it.
bool installNvtxHooks(NvtxExportTableGetter getExportTable);

} // namespace wg::collector
