#include "core/model/time_text.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>
#include <cmath>
#include <map>

namespace wg {

std::int64_t parseTimeNs(std::string_view text) {
    const std::map<std::string_view, double> unitsNs{{"", 1e9},   {"s", 1e9},  {"ms", 1e6},
                                                     {"us", 1e3}, {"µs", 1e3}, {"ns", 1}};
    double number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    const auto unit = unitsNs.find(trimmed({result.ptr, text.data() + text.size()}));
    if (result.ec != std::errc() || unit == unitsNs.end() || !(number >= 0)) {
        throw Error("'{}' is not a time. Write it like 1.5s, 200ms, 40us or 900ns.", text);
    }
    return std::llround(std::min(number * unit->second, static_cast<double>(kMaxSessionNs)));
}

std::optional<TimeSpan> parseTimeRange(std::string_view from, std::string_view to) {
    if (from.empty() && to.empty()) {
        return std::nullopt;
    }
    const TimeSpan range{from.empty() ? 0 : parseTimeNs(from), to.empty() ? kMaxSessionNs : parseTimeNs(to)};
    if (range.durationNs() <= 0) {
        throw Error("--to must be later than --from.");
    }
    return range;
}

} // namespace wg
