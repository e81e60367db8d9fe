#pragma once

#include "core/base/text.h"

#include <QString>

#include <filesystem>

// Qt reads markup into some strings. These keep text from a trace or a user as text.
namespace wg::ui {

inline QString qs(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}
inline QString qs(const std::string& utf8) {
    return qs(std::string_view(utf8));
}
inline QString qs(const std::filesystem::path& path) {
    return qs(path.string());
}
inline std::filesystem::path pathOf(const QString& text) {
    return text.toStdString();
}

/// One line, cut to a length that is quick to lay out.
inline QString oneLine(std::string_view text) {
    constexpr std::size_t kMaxBytes = 4000;
    return qs(printable(text.substr(0, kMaxBytes))) + (text.size() > kMaxBytes ? "…" : "");
}
inline QString asTooltip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}
/// For menus, tabs and buttons.
inline QString withoutMnemonic(QString text) {
    return text.replace("&", "&&");
}

inline QString durationText(double ns) {
    return qs(formatDuration(ns));
}
inline QString durationText(std::int64_t ns) {
    return qs(formatDuration(ns));
}
inline QString timeText(std::int64_t ns) {
    return qs(formatSeconds(ns)) + " s";
}
inline QString countText(std::int64_t count) {
    return qs(formatCount(count));
}
inline QString shareText(double share) {
    return qs(formatShare(share));
}
inline QString bytesText(std::int64_t bytes) {
    return qs(formatBytes(bytes));
}

} // namespace wg::ui
