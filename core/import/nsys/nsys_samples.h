#pragma once

#include "core/import/nsys/nsys_import.h"

namespace wg {

/// Adds the samples of native code, with their stacks.
void readNsysSamples(NsysImport& job);

} // namespace wg
