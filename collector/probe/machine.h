#pragma once

namespace wg::collector {

/// Prints these lines of tab-separated fields, as far as they apply:
///   driver CUDA_VERSION
///   no-driver REASON
///   gpu NAME UUID MAJOR MINOR MEMORY_BYTES HAS_WATCHDOG DRIVES_DISPLAY COMPUTE_MODE
///   cupti PATH
///   no-cupti REASON
/// DRIVES_DISPLAY is empty where the management library does not say.
void printMachine();

} // namespace wg::collector
