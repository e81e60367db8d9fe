#pragma once

#include "core/analysis/summary/summary.h"

#include <QCoreApplication>
#include <QVariant>

// What the window's tables say and do alike.
namespace wg::ui {

inline QString tabTitleOf(SummaryGroup group) {
    const auto tr = [](const char* text) { return QCoreApplication::translate("Table", text); };
    return QStringList{tr("GPU work"), tr("API calls"), tr("Ranges"), tr("Operators"), tr("Unified memory")}.at(
        static_cast<qsizetype>(group));
}

/// Numbers stand to the right.
inline QVariant cellAlignment(bool isText) {
    return QVariant::fromValue((isText ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
}

} // namespace wg::ui
