#include "ui/debug/focus_bar.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>

namespace wg::ui {

FocusBar::FocusBar(debug::Debugger& debugger)
    : m_debugger(debugger), m_kernel(new QComboBox), m_block(new QLineEdit), m_thread(new QLineEdit) {
    m_kernel->setAccessibleName(tr("Kernel"));
    m_kernel->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_block->setAccessibleName(tr("Block"));
    m_thread->setAccessibleName(tr("Thread"));
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(8, 3, 4, 3);
    layout->addWidget(plainLabel(tr("Kernel")), 0, 0);
    layout->addWidget(m_kernel, 0, 1, 1, 3);
    const auto ask = [this, &debugger] {
        debugger.focusOn(m_kernel->currentData().toLongLong(), m_block->text().toStdString(),
                         m_thread->text().toStdString());
        m_block->setModified(false);
        m_thread->setModified(false);
        Q_EMIT asked();
    };
    for (int column = 0; QLineEdit * field : {m_block, m_thread}) {
        layout->addWidget(plainLabel(field->accessibleName()), 1, column++);
        layout->addWidget(field, 1, column++);
        field->setToolTip(tr("Such as 3, or 3,1,0; then press Enter"));
        connect(field, &QLineEdit::returnPressed, this, ask);
    }
    connect(m_kernel, &QComboBox::activated, this, ask);
}

void FocusBar::refresh() {
    const debug::DebugState& state = m_debugger.state();
    m_kernel->clear();
    m_kernel->setPlaceholderText(state.kernels.empty() ? tr("None is stopped") : tr("The host is in focus"));
    for (const debug::RunningKernel& kernel : state.kernels) {
        m_kernel->addItem(oneLine(kernel.name + "<<<" + kernel.grid + ", " + kernel.block + ">>>"),
                          static_cast<qlonglong>(kernel.id));
    }
    const debug::Focus focus = state.focus.value_or(debug::Focus{-1, "0", "0"});
    m_kernel->setCurrentIndex(m_kernel->findData(static_cast<qlonglong>(focus.kernel)));
    for (const auto& [field, text] : {std::pair(m_block, focus.block), {m_thread, focus.thread}}) {
        if (!field->isModified()) {
            field->setText(state.kernels.empty() ? QString() : oneLine(text));
        }
    }
    setEnabled(!state.kernels.empty());
}

} // namespace wg::ui
