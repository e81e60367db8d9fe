#pragma once

#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {

/// Uses up a finding's calls. If the host's stacks show which line of the user's made them, the finding names it.
void nameCallSite(const Evidence& evidence, Finding& finding);

} // namespace wg::bottlenecks
