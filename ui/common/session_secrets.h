#pragma once

#include "core/model/entities.h"

// A stored run has its secrets masked. Those of the runs that this window has started are kept in memory, and nowhere
// else.
namespace wg::ui {

/// Gives the run as it may be stored.
RunSettings rememberSecrets(const RunSettings& run);

/// Puts back those that are remembered, and leaves out the masked variables that the program will inherit anyway.
RunSettings withKnownSecrets(RunSettings stored);

} // namespace wg::ui
