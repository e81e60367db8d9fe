#pragma once

#include "core/model/short_labels.h"
#include "ui/common/text.h"

#include <QFontMetrics>

namespace wg::ui {

/// As much of a name as fits, keeping the part that tells it apart.
inline QString fittedLabel(const QFontMetrics& metrics, const QString& label, int widthPx,
                           Qt::TextElideMode lastResort = Qt::ElideMiddle) {
    QString form;
    for (const std::string& each : labelForms(label.toStdString())) {
        form = qs(each);
        if (metrics.horizontalAdvance(form) <= widthPx) {
            return form;
        }
    }
    return metrics.elidedText(form, lastResort, widthPx);
}

} // namespace wg::ui
