#pragma once

#include <QStringList>

class QLabel;
class QSplitter;
class QTableWidget;
class QWidget;

// Parts of the pages that run a program.
namespace wg::ui {

/// Each widget with its share of the room.
QSplitter* splitterOf(Qt::Orientation orientation, const QList<std::pair<QWidget*, int>>& parts);
QWidget* titled(const QString& title, QWidget* content);

QLabel* statusLabel();
void setStatus(QLabel& label, const QString& text, bool isBad);

/// A table of texts that cannot be edited.
QTableWidget* plainTable(const QString& name, const QStringList& columns);
void setRow(QTableWidget& table, int row, const QStringList& texts);

} // namespace wg::ui
