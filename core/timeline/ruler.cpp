#include "core/timeline/ruler.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <array>

namespace wg {
namespace {

struct Unit {
    std::int64_t ns;
    std::string_view symbol;
};
constexpr auto kUnits = std::to_array<Unit>({{1'000'000'000, "s"}, {1'000'000, "ms"}, {1000, "µs"}, {1, "ns"}});

/// 1, 2 or 5 times a power of ten.
std::int64_t roundStep(double leastNs) {
    for (std::int64_t power = 1;; power *= 10) {
        for (const std::int64_t digit : {1, 2, 5}) {
            if (static_cast<double>(digit * power) >= leastNs || digit * power > kMaxSessionNs / 4) {
                return digit * power;
            }
        }
    }
}

std::string withoutTrailingZeros(std::string decimal) {
    decimal.erase(decimal.find_last_not_of('0') + 1);
    return decimal.ends_with('.') ? decimal.substr(0, decimal.size() - 1) : decimal;
}

} // namespace

Ruler rulerOf(TimeSpan span, double leastStepNs) {
    const std::int64_t stepNs = roundStep(leastStepNs);
    const Unit unit = *std::ranges::find_if(kUnits, [&](Unit candidate) { return candidate.ns / 10 <= stepNs; });
    const std::int64_t baseNs = unit.symbol == "s" ? 0 : span.startNs - span.startNs % (unit.ns * 1000);
    const std::int64_t smallStepNs = stepNs % 5 == 0 ? stepNs / 5 : 1;

    Ruler ruler;
    ruler.base = baseNs == 0 ? "" : withoutTrailingZeros(formatSeconds(baseNs)) + " s";
    for (std::int64_t ns = (span.startNs + smallStepNs - 1) / smallStepNs * smallStepNs; ns <= span.endNs;
         ns += smallStepNs) {
        Tick& tick = ruler.ticks.emplace_back(Tick{ns, {}});
        if (ns % stepNs == 0) {
            const double value = static_cast<double>(ns - baseNs) / static_cast<double>(unit.ns);
            tick.label =
                fmt::format("{}{:.{}f} {}", baseNs == 0 ? "" : "+", value, stepNs < unit.ns ? 1 : 0, unit.symbol);
        }
    }
    return ruler;
}

} // namespace wg
