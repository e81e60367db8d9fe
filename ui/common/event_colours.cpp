#include "ui/common/event_colours.h"

#include <array>

namespace wg::ui {
namespace {

constexpr auto kNumberColours = std::to_array<QRgb>(
    {0xFF56B4E9, 0xFFE69F00, 0xFF1BAE86, 0xFFCC79A7, 0xFF2F76BC, 0xFFE3D24B, 0xFFC9560A, 0xFF9AA3AE});

} // namespace

QRgb colourOfNumber(std::int64_t number) {
    return kNumberColours[static_cast<std::size_t>(number) % kNumberColours.size()];
}

} // namespace wg::ui
