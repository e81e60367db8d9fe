#pragma once

#include "core/storage/session.h"

namespace wg::bench {

/// Zooms and pans the real timeline widget, offscreen at 1920x1080, and prints how long its frames take.
void timeFrames(const SessionPtr& session);

} // namespace wg::bench
