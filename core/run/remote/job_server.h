#pragma once

#include "core/model/entities.h"
#include "core/run/remote/link.h"

// A recording made for another machine. All of it lies in a folder, which is removed only once that machine has it, so
// that a second link can take over from a lost one.
namespace wg::remote {

/// Returns when the program has ended, whatever becomes of the link.
void serveRecording(Link& link, const RunSettings& run);
void serveFetch(Link& link, const std::string& id);

} // namespace wg::remote
