#include "ui/common/widgets.h"

#include "ui/common/theme.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QStyle>
#include <QTableView>
#include <QToolBar>
#include <QToolButton>
#include <QTreeView>

namespace wg::ui {
namespace {

/// Tab-separated, for a spreadsheet, which would run a cell that starts like a formula.
QString selectedRowsText(const auto& table) {
    const QAbstractItemModel& model = *table.model();
    QModelIndexList rows = table.selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, &QModelIndex::row);
    QString text;
    for (int line = -1; line < rows.size(); ++line) {
        QStringList cells;
        for (int column = 0; column < model.columnCount(); ++column) {
            if (table.isColumnHidden(column)) {
                continue;
            }
            const QString cell =
                (line < 0 ? model.headerData(column, Qt::Horizontal) : rows[line].siblingAtColumn(column).data())
                    .toString();
            bool isNumber = false;
            cell.toDouble(&isNumber);
            const QString start = cell.trimmed().left(1);
            cells << (!isNumber && !start.isEmpty() && QStringView(u"=+-@\"").contains(start) ? "'" + cell : cell);
        }
        text += cells.join('\t') + '\n';
    }
    return text;
}

void offerCopying(auto& table) {
    auto* copy = new QAction(QApplication::translate("Table", "Copy"), &table);
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(copy, &QAction::triggered, &table,
                     [&table] { QApplication::clipboard()->setText(selectedRowsText(table)); });
    table.addAction(copy);
    table.setContextMenuPolicy(Qt::ActionsContextMenu);
}

} // namespace

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel* headingLabel(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    label->setFont(font);
    return label;
}

QString wrappable(const QString& text) {
    constexpr qsizetype kLongestWordChars = 32;
    constexpr QChar kZeroWidthSpace(0x200B);
    QStringList words = text.split(' ');
    for (QString& word : words) {
        // After a sign such as "_" if there is one in the second half of a line, and else anywhere.
        for (qsizetype start = 0; word.size() - start > kLongestWordChars;) {
            qsizetype end = start + kLongestWordChars;
            while (end > start + kLongestWordChars / 2 && word[end - 1].isLetterOrNumber()) {
                --end;
            }
            end = word[end - 1].isLetterOrNumber() ? start + kLongestWordChars : end;
            end += word[end].isLowSurrogate() ? 1 : 0;
            word.insert(end, kZeroWidthSpace);
            start = end + 1;
        }
    }
    return words.join(' ');
}

QLineEdit* filterField(const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setPlaceholderText(placeholder);
    field->setAccessibleName(placeholder);
    field->setClearButtonEnabled(true);
    field->addAction(icon("search"), QLineEdit::LeadingPosition);
    field->setMaximumWidth(field->fontMetrics().averageCharWidth() * 40);
    return field;
}

QToolBar* panelToolBar() {
    auto* bar = new QToolBar;
    bar->setIconSize({16, 16});
    return bar;
}

void addMenuButton(QToolBar& bar, QMenu& menu, const QString& iconName) {
    auto* button = new QToolButton;
    button->setIcon(icon(iconName));
    button->setText(menu.menuAction()->iconText());
    button->setToolButtonStyle(bar.toolButtonStyle());
    button->setToolTip(button->text());
    button->setAccessibleName(button->toolTip());
    button->setMenu(&menu);
    button->setPopupMode(QToolButton::InstantPopup);
    bar.addWidget(button);
}

void setUpTable(QTableView& table) {
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setAlternatingRowColors(true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setTextElideMode(Qt::ElideMiddle);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.verticalHeader()->hide();
    table.verticalHeader()->setMinimumSectionSize(1);
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
    table.horizontalHeader()->setHighlightSections(false);

    offerCopying(table);
}

void setUpTree(QTreeView& tree) {
    tree.setFrameShape(QFrame::NoFrame);
    tree.setUniformRowHeights(true);
    tree.setAlternatingRowColors(true);
    tree.setIndentation(tree.fontMetrics().height() * 3 / 4);
    tree.setTextElideMode(Qt::ElideMiddle);
    tree.setSortingEnabled(true);
    tree.header()->setStretchLastSection(false);
    offerCopying(tree);
}

void markInvalid(QWidget& field, bool isInvalid) {
    field.setProperty("invalid", isInvalid);
    field.style()->polish(&field);
}

void showError(QWidget* parent, const QString& message) {
    auto* box =
        new QMessageBox(QMessageBox::Warning, QApplication::applicationDisplayName(), {}, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(message);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

Placeholder::Placeholder() : m_reason(plainLabel({}, "faint")), m_button(new QPushButton) {
    setProperty("role", "page");
    m_reason->setWordWrap(true);
    m_reason->setAlignment(Qt::AlignCenter);
    m_reason->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* layout = new QVBoxLayout(this);
    layout->addStretch();
    layout->addWidget(m_reason);
    layout->addWidget(m_button, 0, Qt::AlignCenter);
    layout->addStretch();
    connect(m_button, &QPushButton::clicked, this, [this] {
        // A copy, since it may call `explain` again.
        const std::function<void()> action = m_action;
        action();
    });
}

void Placeholder::explain(const QString& reason, const QString& actionText, std::function<void()> action) {
    m_reason->setText(reason);
    m_button->setText(actionText);
    m_button->setVisible(action != nullptr);
    m_action = std::move(action);
}

} // namespace wg::ui
