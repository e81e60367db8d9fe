#include "ui/debug/breakpoint_dialog.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace wg::ui {

BreakpointDialog::BreakpointDialog(debug::Spot spot, const std::string& condition, QWidget* parent)
    : QDialog(parent), m_spot(std::move(spot)), m_function(new QLineEdit(qs(m_spot.function))),
      m_condition(new QLineEdit(qs(condition))), m_block(new QLineEdit), m_thread(new QLineEdit) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(m_spot.line > 0 ? tr("Breakpoint at Line %1").arg(m_spot.line) : tr("Breakpoint at a Function"));
    setMinimumWidth(fontMetrics().horizontalAdvance('0') * 60);
    m_condition->setPlaceholderText(tr("Optional, such as index >= count"));
    m_block->setPlaceholderText(tr("Any; or such as 3, or 3,1,0"));
    m_thread->setPlaceholderText(m_block->placeholderText());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* form = new QFormLayout(this);
    form->addRow(tr("&Function or kernel"), m_function);
    form->setRowVisible(m_function, m_spot.line == 0);
    form->addRow(tr("&Condition"), m_condition);
    form->addRow(tr("Only in &block"), m_block);
    form->addRow(tr("And &thread"), m_thread);
    form->addRow(buttons);
    const auto validate = [this, buttons] {
        for (QLineEdit* field : {m_block, m_thread}) {
            markInvalid(*field, !this->condition() && !debug::coordinatesOf(field->text().toStdString()));
        }
        buttons->button(QDialogButtonBox::Ok)->setEnabled(this->condition() && this->spot() != debug::Spot());
    };
    for (QLineEdit* field : {m_function, m_block, m_thread}) {
        connect(field, &QLineEdit::textChanged, this, validate);
    }
    validate();
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    (m_spot.line > 0 ? m_condition : m_function)->setFocus();
}

debug::Spot BreakpointDialog::spot() const {
    return m_spot.line > 0 ? m_spot : debug::Spot{.function = m_function->text().trimmed().toStdString()};
}

std::optional<std::string> BreakpointDialog::condition() const {
    std::string typed = m_condition->text().trimmed().toStdString();
    if (m_block->text().isEmpty() && m_thread->text().isEmpty()) {
        return typed;
    }
    const auto thread = debug::threadCondition(m_block->text().toStdString(), m_thread->text().toStdString());
    return !thread || typed.empty() ? thread : *thread + " && (" + typed + ')';
}

} // namespace wg::ui
