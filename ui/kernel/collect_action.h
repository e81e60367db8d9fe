#pragma once

#include "ui/document/document.h"

#include <QAction>

namespace wg::ui {

/// "Collect Metrics" for the kernel last chosen. It is disabled while that is no kernel.
inline QAction* collectAction(Document& document, QObject* parent) {
    auto* action = new QAction(Document::tr("Collect Metrics…"), parent);
    const auto update = [&document, action] {
        const std::optional<NameId> name = document.focusedName();
        action->setEnabled(name && document.catalog().name(*name).kind == EventKind::Kernel);
    };
    update();
    QObject::connect(&document, &Document::focusedNameChanged, action, update);
    QObject::connect(action, &QAction::triggered, &document, [&document] {
        document.askToCollect({.metrics = {"full"}, .onlyKernel = document.focusedName()});
    });
    return action;
}

} // namespace wg::ui
