#pragma once

#include "core/analysis/kernel/kernel_report.h"
#include "ui/document/document.h"

#include <QAction>

namespace wg::ui {

/// The name last chosen, if it is a kernel. Before any choice, the one that the Kernel panel opens on.
inline std::optional<NameId> chosenKernel(const Document& document) {
    if (const std::optional<NameId> name = document.focusedName()) {
        return document.catalog().name(*name).kind == EventKind::Kernel ? name : std::nullopt;
    }
    const std::vector<KernelEntry> kernels = listKernels(document.session());
    return kernels.empty() ? std::nullopt : std::optional(kernels.front().name);
}

/// "Collect Metrics" for that kernel. It is disabled while there is none.
inline QAction* collectAction(Document& document, QObject* parent) {
    auto* action = new QAction(Document::tr("Collect Metrics…"), parent);
    const auto update = [&document, action] { action->setEnabled(chosenKernel(document).has_value()); };
    update();
    QObject::connect(&document, &Document::focusedNameChanged, action, update);
    QObject::connect(action, &QAction::triggered, &document, [&document] {
        document.askToCollect({.metrics = {"full"}, .onlyKernel = chosenKernel(document)});
    });
    return action;
}

} // namespace wg::ui
