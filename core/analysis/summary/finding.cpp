#include "core/analysis/summary/finding.h"

#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace wg {

std::string savingText(const Finding& finding, std::int64_t wholeNs) {
    constexpr double kWideRange = 0.1;
    const Estimate& saving = finding.saving;
    const std::string share = formatShare(shareOf(saving.ns, wholeNs));
    if (saving.lowNs == 0 && saving.highNs == saving.ns) {
        return fmt::format("{} would save up to {} ({})", finding.remedy, formatDuration(saving.ns), share);
    }
    const bool isWide = shareOf(saving.highNs - saving.lowNs, saving.ns) > kWideRange;
    return fmt::format("{} would save about {} ({}){}", finding.remedy, formatDuration(saving.ns), share,
                       isWide ? fmt::format("; the saving could be anything from {} to {}",
                                            saving.lowNs > 0 ? formatDuration(saving.lowNs) : "nothing",
                                            formatDuration(saving.highNs))
                              : "");
}

} // namespace wg
