#include "core/analysis/summary/finding.h"

#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace wg {
namespace {

std::string describeRange(const Estimate& saving) {
    const std::string low = saving.lowNs > 0 ? formatDuration(saving.lowNs) : "nothing";
    if (saving.lowNs == saving.ns) {
        return ", and possibly as much as " + formatDuration(saving.highNs);
    }
    if (saving.highNs == saving.ns) {
        return ", but possibly as little as " + low;
    }
    return fmt::format("; the saving could be anything from {} to {}", low, formatDuration(saving.highNs));
}

} // namespace

std::string savingText(const Finding& finding, std::int64_t wholeNs) {
    constexpr double kWideRange = 0.1;
    const Estimate& saving = finding.saving;
    const std::string share = formatShare(shareOf(saving.ns, wholeNs));
    if (saving.lowNs == 0 && saving.highNs == saving.ns) {
        return fmt::format("{} would save up to {} ({})", finding.remedy, formatDuration(saving.ns), share);
    }
    const bool isWide = shareOf(saving.highNs - saving.lowNs, saving.ns) > kWideRange;
    return fmt::format("{} would save about {} ({}){}", finding.remedy, formatDuration(saving.ns), share,
                       isWide ? describeRange(saving) : "");
}

} // namespace wg
