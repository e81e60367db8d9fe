#include "ui/common/layouts.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSplitter>
#include <QStyle>
#include <QTableWidget>

namespace wg::ui {

QSplitter* splitterOf(Qt::Orientation orientation, const QList<std::pair<QWidget*, int>>& parts) {
    constexpr int kPxPerShare = 1000;
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(1);
    QList<int> sizes;
    for (const auto& [widget, share] : parts) {
        if (widget != nullptr) {
            splitter->addWidget(widget);
            sizes << share * kPxPerShare;
        }
    }
    splitter->setSizes(sizes);
    return splitter;
}

QWidget* titled(const QString& title, QWidget* content) {
    QLabel* label = plainLabel(title);
    label->setContentsMargins(8, 4, 8, 4);
    auto* part = new QWidget;
    auto* layout = new QVBoxLayout(part);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(label);
    layout->addWidget(content, 1);
    return part;
}

QLabel* statusLabel() {
    QLabel* label = plainLabel({}, "faint");
    label->setAccessibleName(QLabel::tr("Status"));
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

void setStatus(QLabel& label, const QString& text, bool isBad) {
    label.setText(text);
    if (const char* role = isBad ? "error" : "faint"; label.property("role") != role) {
        label.setProperty("role", role);
        label.style()->polish(&label);
    }
}

QTableWidget* plainTable(const QString& name, const QStringList& columns) {
    auto* table = new QTableWidget(0, static_cast<int>(columns.size()));
    table->setAccessibleName(name);
    table->setHorizontalHeaderLabels(columns);
    table->setEditTriggers(QTableWidget::NoEditTriggers);
    table->setSelectionMode(QTableWidget::SingleSelection);
    setUpTable(*table);
    table->setTextElideMode(Qt::ElideRight);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    return table;
}

void setRow(QTableWidget& table, int row, const QStringList& texts) {
    for (int column = 0; const QString& text : texts) {
        auto* cell = new QTableWidgetItem(text);
        cell->setToolTip(asTooltip(text));
        table.setItem(row, column++, cell);
    }
}

} // namespace wg::ui
