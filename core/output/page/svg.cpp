#include "core/output/page/svg.h"

#include "core/base/text.h"
#include "core/model/short_labels.h"
#include "core/output/table/escaping.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wg::page {
namespace {

/// The reader's font is unknown. This suits the wider ones, and a label is clipped to its box as well.
constexpr double kCharacterPx = 6.7;
constexpr double kPaddingPx = 2;
constexpr std::size_t kFewestCharacters = 6;
constexpr std::size_t kLongestTooltip = 160;

/// A long one loses its middle, since it ends in a figure.
std::string tooltipOf(std::string_view text) {
    std::u32string points = utf8::utf8to32(printable(text));
    if (points.size() > kLongestTooltip) {
        points.replace(kLongestTooltip * 3 / 4, points.size() - kLongestTooltip + 1, U"…");
    }
    return utf8::utf32to8(points);
}

std::string placeOf(Box box) {
    const auto tenths = [](double px) { return std::round(px * 10) / 10; };
    return fmt::format("x='{}' y='{}' width='{}' height='{}'", tenths(box.leftPx), tenths(box.topPx),
                       tenths(box.widthPx), tenths(box.heightPx));
}

} // namespace

std::string cssColour(Argb colour) {
    return fmt::format("#{:06x}", colour & 0xFFFFFFU);
}

bool Svg::fits(std::string_view label, double widthPx) {
    return static_cast<double>(label.size()) * kCharacterPx <= widthPx - 2 * kPaddingPx;
}

void Svg::fill(Box box, std::string_view colour, std::string_view tooltip) {
    m_elements += fmt::format("<rect {} fill='{}'", placeOf(box), colour);
    m_elements += tooltip.empty() ? "/>\n" : fmt::format("><title>{}</title></rect>\n", htmlText(tooltipOf(tooltip)));
}

void Svg::fillAll(std::span<const Box> boxes, std::string_view colour) {
    m_elements += fmt::format("<path fill='{}' shape-rendering='crispEdges' d='", colour);
    for (const Box& box : boxes) {
        m_elements += fmt::format("M{0} {1}h{2}v{3}h-{2}z", box.leftPx, box.topPx, box.widthPx, box.heightPx);
    }
    m_elements += "'/>\n";
}

void Svg::bar(Box box, Argb colour, std::string_view label, std::string_view tooltip) {
    fill(box, cssColour(colour), tooltip);
    this->label({box.leftPx + kPaddingPx, box.topPx, box.widthPx - 2 * kPaddingPx, box.heightPx}, label, Align::Centre,
                isLight(colour) ? "#14171c" : "#fff");
}

void Svg::label(Box box, std::string_view text, Align align, std::string_view colour) {
    constexpr auto kAnchors =
        std::to_array<std::string_view>({"", " x='50%' text-anchor='middle'", " x='100%' text-anchor='end'"});
    const auto characters = static_cast<std::size_t>(std::max(box.widthPx / kCharacterPx, 0.0));
    if (text.empty() || characters < std::min(text.size(), kFewestCharacters)) {
        return;
    }
    // An inner <svg> clips what it holds.
    m_elements +=
        fmt::format("<svg {} pointer-events='none'><text{} y='50%' dy='4' fill='{}'>{}</text></svg>\n", placeOf(box),
                    kAnchors.at(indexOf(align)), colour, htmlText(shortLabel(printable(text), characters)));
}

void Svg::write(std::ostream& out, double heightPx, std::string_view description) const {
    out << fmt::format("<div class='wide'><svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n", kPictureWidthPx,
                       heightPx, htmlText(description))
        << m_elements << "</svg></div>\n";
}

void writeLegend(std::ostream& out, std::span<const LegendEntry> entries) {
    if (entries.empty()) {
        return;
    }
    out << "<p class='legend'>";
    for (const LegendEntry& entry : entries) {
        out << fmt::format("<span><i style='background:{}'></i>{}</span>\n", entry.colour, htmlText(entry.text));
    }
    out << "</p>\n";
}

} // namespace wg::page
