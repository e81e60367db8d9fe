#pragma once

#include <QSettings>

namespace wg::ui {

/// The newest first.
inline QStringList recentFiles() {
    return QSettings().value("recentFiles").toStringList();
}

inline void noteRecentFile(const QString& path) {
    constexpr qsizetype kKept = 12;
    QStringList paths = recentFiles();
    paths.removeAll(path);
    paths.prepend(path);
    QSettings().setValue("recentFiles", paths.mid(0, kKept));
}

} // namespace wg::ui
