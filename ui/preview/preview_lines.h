#pragma once

#include "core/storage/preview/preview_picture.h"

#include <QString>

namespace wg::ui {

/// A row of the first picture, or a heading above some.
struct PreviewLine {
    QString title;
    int depth = 0;
    /// Null for a heading.
    const PreviewRow* row = nullptr;
    int topPx = 0;
    int heightPx = 0;
    /// They share its height.
    std::uint32_t lanes = 1;
};

/// They point into the picture.
std::vector<PreviewLine> linesOf(const PreviewPicture& picture, int lineHeightPx);

} // namespace wg::ui
