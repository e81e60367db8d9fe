#pragma once

#include "collector/inject/nvtx_payload_abi.h"

namespace wg::collector {

/// Points one binary's calls of the payload extension at the recorder. The other extensions are left to do nothing.
void installNvtxPayloadHooks(const nvtx::ExtensionModule& module);

} // namespace wg::collector
