#include "ui/debug/variables_view.h"

#include "ui/common/layouts.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QTreeWidget>

namespace wg::ui {

using debug::Variable;
using debug::Variables;

VariablesView::VariablesView(debug::Debugger& debugger, QMenu& menu)
    : m_debugger(debugger), m_tree(new QTreeWidget), m_note(statusLabel()) {
    m_tree->setAccessibleName(tr("Variables"));
    m_tree->setHeaderLabels({tr("Variable"), tr("Value"), tr("Type")});
    m_tree->setFrameShape(QFrame::NoFrame);
    m_tree->setUniformRowHeights(true);
    m_tree->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_note->setAccessibleName(tr("About the variables"));
    m_note->setContentsMargins(8, 4, 8, 4);
    auto* watch = new QLineEdit;
    watch->setAccessibleName(tr("Watch"));
    watch->setPlaceholderText(tr("Watch an expression, such as *values@16"));
    watch->setToolTip(asTooltip(
        tr("*values@16 is 16 elements at a pointer.\n*(@shared float*)tile@16 is the same in shared memory.")));
    auto* bottom = new QHBoxLayout;
    bottom->setContentsMargins(4, 3, 4, 3);
    bottom->addWidget(watch);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_note);
    layout->addWidget(m_tree, 1);
    layout->addLayout(bottom);

    connect(watch, &QLineEdit::returnPressed, this, [this, watch] {
        if (const QString expression = watch->text().trimmed(); !expression.isEmpty()) {
            m_debugger.variables().addWatch(expression.toStdString());
            watch->clear();
            refresh();
        }
    });
    for (const auto& [signal, isOpen] :
         {std::pair(&QTreeWidget::itemExpanded, true), {&QTreeWidget::itemCollapsed, false}}) {
        connect(m_tree, signal, this, [this, open = isOpen](const QTreeWidgetItem* item) {
            m_debugger.variables().setOpen(m_shown[item], open);
        });
    }
    addActions();
    menu.addSeparator();
    menu.addActions(m_tree->actions());
}

void VariablesView::addActions() {
    const auto add = [this](const QString& text, const QKeySequence& key,
                            const std::function<void(const std::string&)>& act) {
        QAction* action = m_tree->addAction(text, key, this, [this, act] {
            act(m_shown[m_tree->currentItem()].name);
            refresh();
        });
        action->setShortcutContext(Qt::WidgetShortcut);
        return action;
    };
    m_watchAsArray = add(tr("Watch as an Array"), Qt::Key_At,
                         [this](const std::string& name) { m_debugger.variables().addWatch("*(" + name + ")@32"); });
    m_removeWatch = add(tr("Remove the Watch"), QKeySequence::Delete,
                        [this](const std::string& name) { m_debugger.variables().removeWatch(name); });
    m_tree->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(m_tree, &QTreeWidget::currentItemChanged, this, &VariablesView::enableActions);
    enableActions();
}

void VariablesView::enableActions() {
    const int root = m_tree->indexOfTopLevelItem(m_tree->currentItem());
    m_watchAsArray->setEnabled(root >= 0);
    m_removeWatch->setEnabled(root >= 0 && root < std::ssize(m_debugger.variables().under(Variables::kWatches)));
}

void VariablesView::refresh() {
    // Items are reused, so that a step keeps the scroll position and the selection.
    const QSignalBlocker blocker(m_tree);
    std::vector<Variable> roots = m_debugger.variables().under(Variables::kWatches);
    const auto watches = static_cast<int>(roots.size());
    std::ranges::copy(m_debugger.variables().under(Variables::kLocals), std::back_inserter(roots));
    m_shown.clear();
    fill(*m_tree->invisibleRootItem(), roots, watches);
    enableActions();
    const QString note = qs(m_debugger.explainVariables());
    setStatus(*m_note, note, true);
    m_note->setVisible(!note.isEmpty());
}

void VariablesView::fill(QTreeWidgetItem& parent, const std::vector<Variable>& variables, int watches) {
    while (std::cmp_greater(parent.childCount(), variables.size())) {
        delete parent.child(parent.childCount() - 1);
    }
    for (int position = 0; const Variable& variable : variables) {
        QTreeWidgetItem* item = position < parent.childCount() ? parent.child(position) : new QTreeWidgetItem(&parent);
        for (int column = 0; const std::string& text : {variable.name, variable.value, variable.type}) {
            item->setToolTip(column, asTooltip(oneLine(text)));
            item->setText(column++, oneLine(text));
        }
        item->setData(0, Qt::ForegroundRole, position++ < watches ? Theme::colours().accent : QVariant());
        item->setData(1, Qt::ForegroundRole, variable.isReadable ? QVariant() : Theme::colours().error);
        item->setData(2, Qt::ForegroundRole, Theme::colours().faintText);
        item->setChildIndicatorPolicy(variable.members > 0 ? QTreeWidgetItem::ShowIndicator
                                                           : QTreeWidgetItem::DontShowIndicator);
        m_shown[item] = variable;
        fill(*item, m_debugger.variables().under(variable.path), 0);
        item->setExpanded(m_debugger.variables().isOpen(variable.path));
    }
}

} // namespace wg::ui
