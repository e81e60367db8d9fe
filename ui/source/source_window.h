#pragma once

#include "core/model/source_frame.h"

#include <QString>

#include <span>

class QWidget;

namespace wg::ui {

class FactSheet;

/// Opens a file of this machine at a line.
void showSourceWindow(QWidget* parent, const QString& path, int line);

/// Lists a call stack. With `isHere`, frames whose files are on this machine lead to their lines.
void addStack(FactSheet& sheet, std::span<const SourceFrame> frames, bool isHere);

} // namespace wg::ui
