#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QLineEdit;
class QMenu;
class QPushButton;
class QTableView;
class QToolBar;
class QTreeView;

// The few controls that every panel is made of, so that all of them look and behave alike.
namespace wg::ui {

/// Never shows markup. `role` picks a rule of the style sheet.
QLabel* plainLabel(const QString& text = {}, const char* role = "");
QLabel* headingLabel(const QString& text, double scale);
/// Lets a label wrap inside its very long words, such as a kernel's name, which it would otherwise cut off.
QString wrappable(const QString& text);
QLineEdit* filterField(const QString& placeholder);
QToolBar* panelToolBar();
void addMenuButton(QToolBar& bar, QMenu& menu, const QString& iconName);
/// Gives a table its look, and Ctrl+C for the selected rows.
void setUpTable(QTableView& table);
/// The same for rows that unfold. They can be sorted.
void setUpTree(QTreeView& tree);
/// Shows a field as wrong, or as right again.
void markInvalid(QWidget& field, bool isInvalid);
void showError(QWidget* parent, const QString& message);

/// Says why a panel is empty and offers what would fill it.
class Placeholder : public QFrame {
    Q_OBJECT

public:
    Placeholder();

    void explain(const QString& reason, const QString& actionText = {}, std::function<void()> action = {});

private:
    QLabel* m_reason;
    QPushButton* m_button;
    std::function<void()> m_action;
};

} // namespace wg::ui
