#pragma once

#include "collector/common/cupti_api.h"
#include "collector/inject/spool_writer.h"

namespace wg::collector {

/// Becomes CUPTI's one subscriber, and notes its version. Null if that fails; the spool then says why.
CUpti_SubscriberHandle subscribe(const CuptiApi& cupti, const std::string& libraryPath, CUpti_CallbackFunc callback,
                                 SpoolWriter& writer);

} // namespace wg::collector
