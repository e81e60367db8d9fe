#pragma once

#include "ui/document/document.h"

#include <QAction>

namespace wg::ui {

/// The switch by which Summary and Events keep to the selected range. It shows only while there is one.
inline QAction* rangeSwitch(Document& document, QObject* parent) {
    auto* action = new QAction(Document::tr("In Selected Range"), parent);
    action->setToolTip(Document::tr("Show only events that overlap the selected range"));
    action->setCheckable(true);
    const auto refresh = [action, &document] {
        action->setVisible(document.range() && document.range()->durationNs() > 0);
        action->setChecked(document.followsRange());
    };
    refresh();
    QObject::connect(&document, &Document::rangeChanged, action, refresh);
    QObject::connect(&document, &Document::followedRangeChanged, action, refresh);
    QObject::connect(action, &QAction::triggered, &document, &Document::setFollowsRange);
    return action;
}

} // namespace wg::ui
