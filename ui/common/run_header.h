#pragma once

#include "core/model/entities.h"

#include <QWidget>

class QLabel;

namespace wg::ui {

/// The top of a page that runs a program: its command, a status below that, and controls to the right.
QWidget* runHeader(const RunSettings& run, QLabel* status, const QList<QWidget*>& controls);

} // namespace wg::ui
