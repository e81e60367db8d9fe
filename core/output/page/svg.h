#pragma once

#include "core/timeline/name_colours.h"

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace wg::page {

/// Of every picture. The browser scales it to the page.
inline constexpr int kPictureWidthPx = 1100;

// Colours that follow the reader's theme.
inline constexpr std::string_view kTextColour = "var(--text)";
inline constexpr std::string_view kFaintColour = "var(--faint)";
inline constexpr std::string_view kLineColour = "var(--line)";
inline constexpr std::string_view kBandColour = "var(--band)";
inline constexpr std::string_view kBetterColour = "var(--better)";
inline constexpr std::string_view kWorseColour = "var(--worse)";

std::string cssColour(Argb colour);

struct Box {
    double leftPx = 0;
    double topPx = 0;
    double widthPx = 0;
    double heightPx = 0;
};

enum class Align : std::uint8_t { Left, Centre, Right };

/// A picture within a page. It escapes every label and tooltip.
class Svg {
public:
    /// Whether a bar of this width shows the whole label.
    static bool fits(std::string_view label, double widthPx);

    void fill(Box box, std::string_view colour, std::string_view tooltip = {});
    /// Many small boxes of one colour, in far fewer bytes. They must lie on whole pixels.
    void fillAll(std::span<const Box> boxes, std::string_view colour);
    /// A box with a label inside it, if that has room.
    void bar(Box box, Argb colour, std::string_view label, std::string_view tooltip);
    /// A text that is too long keeps the part that tells it apart.
    void label(Box box, std::string_view text, Align align, std::string_view colour = kTextColour);

    /// `description` is for screen readers.
    void write(std::ostream& out, double heightPx, std::string_view description) const;

private:
    std::string m_elements;
};

struct LegendEntry {
    std::string colour;
    std::string text;
};

void writeLegend(std::ostream& out, std::span<const LegendEntry> entries);

} // namespace wg::page
