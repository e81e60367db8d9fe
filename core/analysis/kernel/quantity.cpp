#include "core/analysis/kernel/quantity.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <cmath>

namespace wg {
namespace {

constexpr double kLargestWhole = 1e18;

std::string plainNumber(double value) {
    if (std::abs(value) < kLargestWhole && (value == std::round(value) || std::abs(value) >= 1000)) {
        return formatCount(std::llround(value));
    }
    return fmt::format("{:.4g}", value);
}

std::string withPrefix(double value, std::string_view unit) {
    std::string_view prefix;
    for (const std::string_view larger : {"k", "M", "G", "T", "P"}) {
        if (std::abs(value) >= 999.5) {
            value /= 1000;
            prefix = larger;
        }
    }
    return fmt::format("{:.3g} {}{}", value, prefix, unit);
}

} // namespace

std::string formatQuantity(std::optional<double> value, std::string_view unit) {
    if (!value) {
        return "n/a";
    }
    if (unit == "ns") {
        return formatDuration(*value);
    }
    if (unit == "%") {
        return fmt::format("{:.1f}%", *value);
    }
    if (unit == "byte" && std::abs(*value) < kLargestWhole) {
        return formatBytes(std::llround(*value));
    }
    if (unit == "hz") {
        return withPrefix(*value, "Hz");
    }
    if (unit.ends_with("/s")) {
        return withPrefix(*value, unit == "byte/s" ? "B/s" : unit);
    }
    if (unit == "level") {
        return plainNumber(*value) + " of 10";
    }
    return plainNumber(*value) + (unit.empty() ? "" : " " + std::string(unit));
}

} // namespace wg
